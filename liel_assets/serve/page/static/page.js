// What is shown is always the server's answer for what is entered, with the fixes as they stand.

import { showAbout } from "./about.js";
import { isSame } from "./answers.js";
import { choicesOf } from "./choices.js";
import { detailsOf } from "./details.js";
import { byId } from "./dom.js";
import { listFixes } from "./fix-list.js";
import * as fixes from "./fixes.js";
import * as form from "./form.js";
import { currentHighlight, highlightAt, overlap, showText } from "./highlights.js";
import { offerSelections } from "./selection.js";

const SHOWN_WITH_LINKS = { top: 5, explain: true, about: true };
const [status, error, retry, result, details, panel] = ["status", "error", "retry", "result", "details", "chosen"].map(byId);
const hint = panel.firstElementChild;
let latestRequest = 0;
let isLinked = form.wasLinked(); // whether the text, as it stands, has been submitted
let shown = null; // the reply on display
let chosen = null; // the name in the panel
let changing = Promise.resolve(); // the latest change of the fixes, which the next one waits for

async function start() {
  clear("");
  try {
    await form.loadSettings();
  } catch (failure) {
    return fail(failure);
  }
  if (isLinked) link();
}

function clear(message) {
  latestRequest++;
  shown = null;
  result.hidden = retry.hidden = true;
  error.textContent = "";
  status.textContent = message;
  open(null);
  listFixes(null, remove);
}

function fail(failure) {
  clear("");
  error.textContent = failure.message;
  retry.hidden = false;
}

function link() {
  isLinked = true;
  form.save(isLinked);
  if (!form.isReady()) return start();
  if (!form.text.value.trim()) return clear("There is no text yet. Paste or type one.");
  clear("Linking…");
  return refresh();
}

async function refresh() {
  const request = ++latestRequest;
  try {
    const reply = await fixes.linkWithFixes({ ...form.asked(), ...SHOWN_WITH_LINKS });
    if (request !== latestRequest) return;
    if (reply.warning) return clear(`${reply.warning} If it is in one of them, choose that.`);
    shown = reply;
    result.hidden = false;
    showAbout(reply, choose);
    listFixes(reply, remove);
    open(chosen && (reply.names.find((name) => overlap(name, chosen)) ?? selection(chosen)));
  } catch (failure) {
    if (request === latestRequest) fail(failure);
  }
}

function selection({ start, end, text }) {
  return shown.names.find((name) => name.start === start && name.end === end) ?? { start, end, text, isSelection: true };
}

// Draws the text, and the panel for this name or for none. Types are filtered here so that labels have every mention.
function open(name) {
  const wasFocused = details.contains(document.activeElement) && document.activeElement;
  if (!(name && chosen && name.start === chosen.start && isSame(name, chosen))) details.scrollTop = 0;
  chosen = name;
  document.body.classList.toggle("has-details", Boolean(name));
  if (name) {
    const choices = choicesOf(name, shown.kb, form.hasWiki(shown.kb), (...answer) => fix(name, ...answer));
    panel.replaceChildren(...detailsOf(name, shown.kb, remove), choices);
    if (wasFocused) (byId(wasFocused.id) ?? details).focus({ preventScroll: true });
  } else {
    panel.replaceChildren(hint);
  }
  if (!shown) return;
  const types = form.shownTypes();
  const names = shown.names.filter((each) => each.correction || types.includes(each.type ?? "none"));
  showText(shown, names, name, choose);
  status.textContent = summary(shown, shown.names.length - names.length);
}

function choose(name) {
  open(name);
  currentHighlight().focus({ preventScroll: true });
  currentHighlight().scrollIntoView({ block: "nearest" }); // on a phone, out from under the panel
}

function close() {
  if (!chosen) return;
  const name = chosen;
  open(null);
  highlightAt(name)?.focus();
}

function summary({ mentions, kb, release }, hidden) {
  const withWiki = form.hasWiki(kb);
  if (!mentions.length) {
    return withWiki ? `No names found. Is the text in ${form.languageName(kb)}?` : "None of your entities was found.";
  }
  const unknown = mentions.filter((mention) => mention.title === null).length;
  const counts = `${mentions.length - unknown} linked, ${unknown} unknown${hidden ? `, ${hidden} hidden` : ""}.`;
  return withWiki ? `${counts} ${form.languageName(kb)}, release ${release}.` : counts;
}

function change(work) {
  const done = changing.then(work).then(() => (isLinked && form.text.value.trim() ? refresh() : listFixes(null, remove)));
  changing = done.catch(() => {});
  return done;
}

function fix(name, answer, everywhere) {
  const request = { ...form.asked(), lang: shown.kb };
  return change(() => fixes.add(request, name, answer, everywhere));
}

function remove(fix) {
  return change(() => fixes.remove(fix));
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  link();
});
form.text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) link();
});
form.text.addEventListener("input", () => {
  if (isLinked) clear(shown ? "The text has changed. Link it again." : "");
  isLinked = false;
  form.save(isLinked);
});
byId("options").addEventListener("change", () => (isLinked ? link() : form.save(isLinked)));
byId("types").addEventListener("change", () => {
  form.save(isLinked);
  open(null);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && close());
byId("close").addEventListener("click", close);
retry.addEventListener("click", start);
offerSelections((span) => {
  choose(selection(span));
  details.focus({ preventScroll: true });
});
start();
