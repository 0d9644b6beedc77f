// The text and the options, which are kept until the tab closes.

import { byId, recall, remember } from "./dom.js";
import { get } from "./server.js";

export const text = byId("text");
const [language, model, concepts, threshold] = ["lang", "model", "concepts", "threshold"].map(byId);
const typeBoxes = [...byId("types").querySelectorAll("input")];
const MODELS = {
  "joint": "weighs all the evidence, and is the most accurate",
  "prior": "takes each name’s usual meaning, whatever the text says",
  "liel": "follows Sil and Florian (2016), for comparison",
  "bayes": "follows Barrena and others (2015), for comparison",
  "bayes-weighted": "is bayes with learnt weights, for comparison",
};
let saved = recall("inputs");
let settings = null; // what the server has, once it has answered

export const isReady = () => settings !== null;
export const hasWiki = (kb) => kb === "auto" || settings.with_wiki.includes(kb);
export const wasLinked = () => Boolean(saved?.isLinked);
export const shownTypes = () => typeBoxes.filter((box) => box.checked).map((box) => box.value);

export function languageName(code) {
  try {
    const name = new Intl.DisplayNames(["en"], { type: "language", fallback: "none" }).of(code);
    return name ? `${name} (${code})` : code;
  } catch {
    return code; // not every knowledge base's name is a valid language tag
  }
}

// The request for the text as it stands.
export function asked() {
  const options = { model: model.value, concepts: concepts.checked, threshold: threshold.valueAsNumber };
  return { lang: language.value, text: text.value, ...options };
}

export function save(isLinked) {
  saved = { ...saved, ...(isReady() && asked()), text: text.value, types: shownTypes(), isLinked };
  remember("inputs", saved);
}

export async function loadSettings() {
  settings = await get("page/settings");
  const codes = [...(settings.auto.length > 1 ? ["auto"] : []), ...Object.keys(settings.languages)];
  language.replaceChildren(...codes.map((code) => new Option(code === "auto" ? "Automatic" : languageName(code), code)));
  if (codes.includes(saved?.lang)) language.value = saved.lang;
  byId("languages").hidden = codes.length === 1 && !hasWiki(codes[0]);
  threshold.value = saved?.threshold ?? settings.threshold;
  explain();
}

function explain() {
  if (!isReady()) return;
  const withWiki = hasWiki(language.value);
  for (const each of document.querySelectorAll(".with-wiki")) each.hidden = !withWiki;
  byId("target").textContent = withWiki ? "Wikipedia" : "your own entities";
  byId("model-help").textContent = `The model ${model.value} ${MODELS[model.value]}.`;
  byId("threshold-value").textContent = threshold.valueAsNumber.toFixed(2);
}

model.append(...Object.keys(MODELS).map((name) => new Option(name)));
text.value = saved?.text ?? "";
model.value = saved?.model ?? "joint";
concepts.checked = saved?.concepts ?? false;
for (const box of typeBoxes) box.checked = saved?.types?.includes(box.value) ?? true;
byId("options").addEventListener("input", explain);
