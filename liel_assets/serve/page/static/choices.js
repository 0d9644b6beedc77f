// The part of the panel in which the user says what a name is, and where that holds.

import { NOT_A_NAME, UNKNOWN, isSame, nameOf, percent } from "./answers.js";
import { element, heading, quiet } from "./dom.js";
import { holdsEverywhere } from "./fixes.js";
import { get } from "./server.js";

const TYPING_PAUSE = 200; // in milliseconds

// `fix(answer, everywhere)` gives a promise, and the panel is drawn anew once that is kept.
export function choicesOf(name, lang, withWiki, fix) {
  const problem = element("p", { className: "problem", role: "alert" });
  const answers = element("div", { id: "candidates" });
  let everywhere = Boolean(name.correction) && holdsEverywhere(name.correction);
  let searching = null; // the latest search, as a promise of its answers

  function report(failure) {
    problem.textContent = failure.message;
    problem.scrollIntoView({ block: "nearest" });
  }

  const choose = (answer) => fix(answer, everywhere).catch(report);

  function list(entities, message) {
    const distinct = entities.filter((each, place) => entities.findIndex((one) => isSame(one, each)) === place);
    const button = (answer) => answerButton(answer, !name.isSelection && isSame(answer, name), choose);
    answers.replaceChildren(...(message ? [quiet(message)] : []), ...[...distinct, UNKNOWN, NOT_A_NAME].map(button));
  }

  async function search(words) {
    const isTyped = Boolean(words);
    const own = isTyped || name.title == null ? [] : [name.correction ? { ...name, score: undefined } : name];
    // What a correction has overruled has no score left to be ordered by.
    const isRanked = !isTyped && !name.correction && !name.isSelection;
    const mine = isRanked ? Promise.resolve(name.candidates) : get("page/search", { lang, words: words || name.text });
    searching = mine;
    problem.textContent = "";
    const found = await mine.catch((failure) => searching === mine && report(failure));
    if (searching !== mine || !found) return [];
    list(isRanked ? [...found, ...own] : [...own, ...found], isTyped && !found.length && `Nothing is called “${words}”.`);
    return found;
  }

  function scope(words, value) {
    const onchange = () => {
      everywhere = value;
      if (name.correction) choose(name);
    };
    const radio = element("input", { type: "radio", name: "scope", id: `scope-${value}`, checked: everywhere === value, onchange });
    return element("label", {}, radio, words);
  }

  const scopes = element("div", { id: "scopes", role: "radiogroup", ariaLabel: "Where the fix holds" });
  scopes.append(scope("Only here", false), scope("Everywhere", true));
  list([]);
  search("");
  const legend = heading("legend", name.isSelection ? "Choose its entity" : "Wrong? Choose the right answer");
  return element("fieldset", {}, legend, scopes, searchBox(withWiki, search, choose), problem, answers);
}

function answerButton(answer, isChosen, choose) {
  const words = answer === UNKNOWN ? "Something that liel does not know" : nameOf(answer);
  return element(
    "button",
    { ariaPressed: String(isChosen), onclick: () => choose(answer) },
    element("span", { dir: "auto" }, words),
    element("small", {}, answer.score === undefined ? "" : percent(answer.score)),
    ...(answer.description ? [element("small", { dir: "auto", className: "gloss" }, answer.description)] : []),
  );
}

// Enter takes the first suggestion.
function searchBox(withWiki, search, choose) {
  let timer;
  const box = element("input", {
    type: "search",
    ariaLabel: "Search for an entity",
    placeholder: withWiki ? "Search by name, address or id" : "Search by name or id",
    maxLength: 1000,
    oninput: () => {
      clearTimeout(timer);
      timer = setTimeout(() => search(box.value.trim()), TYPING_PAUSE);
    },
    // On a phone, this leaves the panel's room to the suggestions.
    onfocus: () => box.closest("fieldset").scrollIntoView({ block: "nearest" }),
  });
  const onsubmit = async (event) => {
    event.preventDefault();
    clearTimeout(timer);
    const [first] = box.value.trim() ? await search(box.value.trim()) : [];
    if (first) choose(first);
  };
  return element("form", { role: "search", onsubmit }, box);
}
