// Requests to liel serve. A failure is an Error whose message can be shown as it is.

async function send(path, options) {
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is liel serve still running?");
  });
  if (reply.ok) return reply;
  const { detail } = await reply.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered with status ${reply.status}.`);
}

export async function get(path, parameters = {}) {
  return (await send(`${path}?${new URLSearchParams(parameters)}`)).json();
}

export function postForFile(path, body) {
  return send(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

export async function post(path, body) {
  return (await postForFile(path, body)).json();
}
