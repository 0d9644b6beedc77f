// Texts and titles enter the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const heading = (tag, words) => element(tag, { className: "heading" }, words);
export const quiet = (...children) => element("p", { className: "quiet" }, ...children);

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
