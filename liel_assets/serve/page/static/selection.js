// The button that offers to link whatever is selected, in the linked text or, for the keyboard, in the text box.

import { byId } from "./dom.js";

const [linked, box, button] = ["linked", "text", "link-selection"].map(byId);

export function offerSelections(open) {
  let span = null;

  function offer() {
    if (document.activeElement === button) return;
    const selected = linked.checkVisibility() ? (inBox() ?? inLinkedText()) : null;
    span = selected && spanOf(selected);
    button.hidden = !span;
    if (!span) return;
    button.style.left = 0; // a phone would jump if it stuck out of the page, even while being measured
    button.textContent = `Link “${span.text}”`;
    const room = document.documentElement.clientWidth - button.offsetWidth;
    button.style.left = `${scrollX + Math.max(Math.min(selected.edges.left, room), 0)}px`;
    button.style.top = `${scrollY + selected.edges.bottom}px`;
  }

  document.addEventListener("selectionchange", offer);
  button.addEventListener("blur", offer);
  button.addEventListener("mousedown", (event) => event.preventDefault()); // which would drop the selection
  button.addEventListener("click", () => {
    const chosen = span;
    getSelection().removeAllRanges();
    open(chosen);
    button.hidden = true;
  });
}

function inBox() {
  if (document.activeElement !== box) return null;
  const { value, selectionStart: start, selectionEnd: end } = box;
  return { before: value.slice(0, start), text: value.slice(start, end), edges: box.getBoundingClientRect() };
}

function inLinkedText() {
  if (!getSelection().rangeCount) return null;
  const range = getSelection().getRangeAt(0).cloneRange();
  if (!linked.contains(range.startContainer)) return null;
  if (!linked.contains(range.endContainer)) range.setEnd(linked, linked.childNodes.length);
  const before = new Range();
  before.setStart(linked, 0);
  before.setEnd(range.startContainer, range.startOffset);
  return { before: before.toString(), text: range.toString(), edges: range.getBoundingClientRect() };
}

// In code points, and without the white space at its edges.
function spanOf({ before, text }) {
  if (!/[\p{L}\p{N}]/u.test(text)) return null;
  const start = Array.from(before).length + text.length - text.trimStart().length;
  return { start, end: start + Array.from(text.trim()).length, text: text.trim() };
}
