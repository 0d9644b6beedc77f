// Texts and titles enter the page only as text nodes, never as markup.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function call(path, options) {
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is liel serve still running?");
  });
  const body = await reply.json().catch(() => ({}));
  if (!reply.ok) throw new Error(body.detail ?? `The server answered with status ${reply.status}.`);
  return body;
}

// What the user has entered outlives a reload and a visit to another page, but not the tab.
export function remember(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Storage is full or turned off. The page works without it.
  }
}

export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}
