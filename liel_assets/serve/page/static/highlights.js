// The text with its names highlighted.

import { NOT_A_NAME, isSame, nameOf } from "./answers.js";
import { byId, element } from "./dom.js";

const linked = byId("linked");

export const overlap = (one, other) => one.start < other.end && other.start < one.end;
export const currentHighlight = () => linked.querySelector("[aria-current]");
export const highlightAt = ({ start }) => linked.querySelector(`[data-start="${start}"]`);

// The `chosen` name may be a span that the user has selected, which then hides those under it.
export function showText(reply, names, chosen, open) {
  const shown = chosen ? [...names.filter((name) => !overlap(name, chosen)), chosen] : names;
  const shared = sharedTitles(reply);
  const pieces = document.createDocumentFragment();
  let position = 0;
  for (const name of shown.toSorted((one, other) => one.start - other.start)) {
    const mark = highlight(name, shared, open);
    if (name === chosen) mark.setAttribute("aria-current", "true");
    pieces.append(reply.points.slice(position, name.start).join(""), mark);
    position = name.end;
  }
  pieces.append(reply.points.slice(position).join(""));
  linked.lang = reply.kb;
  linked.replaceChildren(pieces);
}

// The titles of several own entities.
function sharedTitles({ mentions }) {
  const [first, shared] = [new Map(), new Set()];
  for (const each of mentions.flatMap((mention) => [mention, ...mention.candidates])) {
    if (each.source !== "own") continue;
    if (!first.has(each.title)) first.set(each.title, each);
    else if (!isSame(first.get(each.title), each)) shared.add(each.title);
  }
  return shared;
}

function labelOf(name, shared) {
  if (name.source === NOT_A_NAME.source) return "not a name";
  const own = name.source === "own" && (shared.has(name.title) ? `own ${name.entity_id}` : "own");
  return [name.type, own, name.correction && "fixed"].filter(Boolean).join(" · ");
}

// A real button cannot wrap across lines with the text around it.
function highlight(name, shared, open) {
  const mark = element("span", { tabIndex: 0, role: "button", className: `name ${name.type ?? "none"}` }, name.text);
  mark.setAttribute("aria-controls", "details");
  mark.classList.toggle("unknown", name.title === null);
  mark.classList.toggle("own", name.source === "own");
  mark.classList.toggle("no-name", name.source === NOT_A_NAME.source);
  if (!name.isSelection) mark.title = nameOf(name);
  Object.assign(mark.dataset, { start: name.start, label: labelOf(name, shared) });
  // Chromium drops a selection that starts at the edge of what takes the focus.
  mark.addEventListener("mousedown", () => {
    mark.removeAttribute("tabindex");
    setTimeout(() => (mark.tabIndex = 0));
  });
  // Selecting a part of a name ends in a click too.
  mark.addEventListener("click", () => getSelection().type === "Range" || open(name));
  mark.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    open(name);
    byId("details").focus({ preventScroll: true });
  });
  return mark;
}
