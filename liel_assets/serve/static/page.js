// The form and the linked text. What is shown always belongs to what is entered.

import { detailsOf } from "./details.js";
import { call, element, recall, remember } from "./dom.js";
import { countFixes, downloadCorrections, downloadLabels, fixOf, setFix } from "./fixes.js";

const CANDIDATES = 5;
const [form, text, language, model, concepts, status, error, result, linked, types, details, chosen, fixes] = [
  "form", "text", "lang", "model", "concepts", "status", "error", "result", "linked", "types", "details", "chosen", "fixes",
].map((id) => document.getElementById(id));
const typeBoxes = [...types.querySelectorAll("input")];
const hint = chosen.firstElementChild;
let latestRequest = 0;
let wantsLinks = false; // whether the text, as it stands, has been submitted
let shown = null; // the reply on display
let fixedKb = recall("kb");

function languageName(code) {
  try {
    const name = new Intl.DisplayNames(["en"], { type: "language", fallback: "none" }).of(code);
    return name ? `${name} (${code})` : code;
  } catch {
    return code; // not every knowledge base's name is a valid language tag
  }
}

async function start() {
  const saved = recall("inputs");
  if (saved) {
    [text.value, model.value, concepts.checked] = [saved.text, saved.model, saved.concepts];
    for (const box of typeBoxes) box.checked = !saved.hidden.includes(box.value);
  }
  showFixes();
  const { languages, auto } = await call("health");
  const options = Object.keys(languages).map((code) => new Option(languageName(code), code));
  language.replaceChildren(...(auto.length > 1 ? [new Option("Automatic", "auto")] : []), ...options);
  if ([...language.options].some((each) => each.value === saved?.lang)) language.value = saved.lang;
  if (saved?.wantsLinks && text.value === saved.text) link();
}

function saveInputs() {
  const hidden = typeBoxes.filter((box) => !box.checked).map((box) => box.value);
  const options = { lang: language.value, model: model.value, concepts: concepts.checked };
  remember("inputs", { text: text.value, ...options, hidden, wantsLinks });
}

function clear(message) {
  latestRequest++;
  shown = null;
  result.hidden = true;
  closeDetails();
  error.textContent = "";
  status.textContent = message;
}

async function link() {
  wantsLinks = true;
  saveInputs();
  clear("Linking…");
  const request = latestRequest;
  const options = { model: model.value, concepts: concepts.checked, top: CANDIDATES, explain: true };
  try {
    const reply = await call("link", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ lang: language.value, text: text.value, ...options }),
    });
    if (request !== latestRequest) return;
    if (reply.warning) clear(`${reply.warning} If it is in one of them, choose that.`);
    else showDocument(reply);
  } catch (failure) {
    if (request !== latestRequest) return;
    clear("");
    error.textContent = failure.message;
  }
}

// The filter is applied here, not by the server, so that downloaded labels still have every mention.
function showDocument(reply) {
  shown = reply;
  const wanted = new Set(typeBoxes.filter((box) => box.checked).map((box) => box.value));
  const mentions = reply.mentions.filter((mention) => wanted.has(mention.type ?? "none"));
  const points = Array.from(reply.text); // offsets count code points, and JavaScript's strings do not
  const pieces = document.createDocumentFragment();
  let position = 0;
  for (const mention of mentions) {
    pieces.append(points.slice(position, mention.start).join(""), highlight(reply, mention));
    position = mention.end;
  }
  pieces.append(points.slice(position).join(""));
  linked.lang = reply.kb;
  linked.replaceChildren(pieces);
  result.hidden = false;
  closeDetails();
  status.textContent = summary(reply, mentions);
  fixedKb = reply.kb;
  remember("kb", fixedKb);
  showFixes();
}

function summary({ mentions: all, kb, release }, mentions) {
  if (!all.length) return `No names found. Is the text in ${languageName(kb)}?`;
  const unknown = mentions.filter((mention) => mention.title === null).length;
  const hidden = all.length > mentions.length ? `, ${all.length - mentions.length} hidden` : "";
  return `${mentions.length - unknown} linked, ${unknown} unknown${hidden}. ${languageName(kb)}, release ${release}.`;
}

// A real button cannot wrap across lines with the text around it.
function highlight(reply, mention) {
  const mark = element("span", { tabIndex: 0, role: "button" }, mention.text);
  mark.setAttribute("aria-controls", details.id);

  function paint() {
    const fix = fixOf(reply, mention);
    const { title, isNoName } = fix ?? mention;
    mark.className = `name ${fix ? "fixed" : (mention.type ?? "none")}`;
    mark.classList.toggle("unknown", title === null);
    mark.title = title ?? (isNoName ? "Not a name" : "Unknown entity");
    mark.dataset.label = fix ? (isNoName ? "not a name" : "fixed") : (mention.type ?? "");
  }

  function choose(answer) {
    setFix(reply, mention, answer);
    paint();
    showFixes();
  }

  paint();
  mark.addEventListener("click", () => openDetails(mark, detailsOf(reply, mention, choose)));
  mark.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    mark.click();
    details.focus({ preventScroll: true });
  });
  return mark;
}

function openDetails(mark, content) {
  closeDetails();
  mark.setAttribute("aria-current", "true");
  chosen.replaceChildren(...content);
  document.body.classList.add("has-details");
  details.scrollTop = 0;
  mark.scrollIntoView({ block: "nearest" }); // on a phone, out from under the panel
}

function closeDetails() {
  const mark = linked.querySelector("[aria-current]");
  mark?.removeAttribute("aria-current");
  chosen.replaceChildren(hint);
  document.body.classList.remove("has-details");
  return mark;
}

function showFixes() {
  const count = countFixes(fixedKb);
  fixes.hidden = !count;
  fixes.querySelector("h2").textContent = `${count} ${count === 1 ? "fix" : "fixes"} for ${fixedKb}`;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  link();
});
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
text.addEventListener("input", () => {
  if (wantsLinks) clear("The text has changed. Link it again.");
  wantsLinks = false;
  saveInputs();
});
for (const option of [language, model, concepts]) {
  option.addEventListener("change", () => (wantsLinks ? link() : saveInputs()));
}
types.addEventListener("change", () => {
  saveInputs();
  if (shown) showDocument(shown);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && closeDetails()?.focus());
document.getElementById("close").addEventListener("click", () => closeDetails()?.focus());
document.getElementById("labels").addEventListener("click", () => downloadLabels(fixedKb));
document.getElementById("corrections").addEventListener("click", () => downloadCorrections(fixedKb));
start().catch((failure) => (error.textContent = failure.message));
