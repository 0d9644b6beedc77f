// The panel for one link: its entity, the reasons for it, and the choice of a better answer.

import { call, element } from "./dom.js";
import { NOT_A_NAME, UNKNOWN, fixOf, isSame } from "./fixes.js";
import { reasons } from "./reasons.js";

export function detailsOf(reply, mention, choose) {
  const facts = [
    `“${mention.text}”`,
    mention.type ?? "type unknown",
    `${percent(mention.score)} sure`,
    mention.source === "own" ? `your catalogue, ${mention.entity_id}` : mention.qid,
  ];
  return [
    element("h2", { dir: "auto" }, titleOf(mention, reply.kb)),
    element("p", { className: "quiet" }, facts.filter(Boolean).join(" · ")),
    descriptionOf(mention, reply.kb),
    ...evidenceOf(mention),
    choicesOf(reply, mention, choose),
  ];
}

const percent = (share) => `${Math.round(share * 100)}%`;
const heading = (tag, words) => element(tag, { className: "heading" }, words);

function titleOf({ title, url }, lang) {
  if (title === null) return "Unknown entity";
  // The address comes from a dump or a catalogue, so it is followed only if it is a web address.
  if (!/^https?:\/\//.test(url ?? "")) return title;
  return element("a", { href: url, lang, target: "_blank", rel: "noreferrer" }, title);
}

function descriptionOf(mention, lang) {
  const description = element("p", { id: "description", dir: "auto" });
  if (mention.title === null) {
    description.textContent = "Nothing in this knowledge base fits well enough.";
    return description;
  }
  const name = mention.source === "own" ? { id: mention.entity_id } : { title: mention.title };
  call(`entity?${new URLSearchParams({ lang, ...name })}`).then(
    (entity) => Object.assign(description, { lang, textContent: entity.description }),
    (failure) => (description.textContent = failure.message),
  );
  return description;
}

function evidenceOf({ explanation }) {
  const evidence = Object.entries(explanation?.evidence ?? {});
  if (!evidence.length) return [];
  const rival = explanation.runner_up === null ? "an unknown entity" : `“${explanation.runner_up}”`;
  const sentences = reasons(explanation.evidence).map(({ isFor, sentence }) =>
    element("li", { className: isFor ? "for" : "against" }, sentence),
  );
  const rows = evidence.map(([kind, odds]) => {
    const figure = (odds < 0 ? "−" : "+") + Math.abs(odds).toFixed(2);
    return element("tr", {}, element("th", { scope: "row" }, kind), element("td", {}, figure));
  });
  return [
    heading("h3", "Why"),
    element("p", { className: "quiet" }, `The runner-up is ${rival}.`),
    element("ul", { id: "reasons" }, ...sentences),
    element(
      "details",
      {},
      element("summary", {}, "Show the numbers"),
      element("p", { className: "quiet" }, "The log-odds that each kind of evidence adds for this answer."),
      element("table", { id: "evidence" }, ...rows),
    ),
  ];
}

function choicesOf(reply, mention, choose) {
  const choices = element("div", { id: "candidates" });

  function list() {
    const chosen = fixOf(reply, mention) ?? mention;
    const answers = [...mention.candidates, mention, chosen].filter((each) => each.title !== null);
    const distinct = answers.filter((each, place) => answers.findIndex((one) => isSame(one, each)) === place);
    const options = distinct.map((each) => [each, each.title + (each.source === "own" ? ` (${each.entity_id})` : "")]);
    options.push([UNKNOWN, "Something that liel does not know"], [NOT_A_NAME, "Not a name"]);
    choices.replaceChildren(...options.map(([answer, words]) => option(answer, words, isSame(answer, chosen))));
  }

  function option(answer, words, checked) {
    const radio = element("input", { type: "radio", name: "answer", checked, onchange: () => choose(answer) });
    const score = answer.score === undefined ? "" : percent(answer.score);
    return element("label", {}, radio, element("span", { dir: "auto" }, words), element("small", {}, score));
  }

  list();
  const lookUp = lookUpForm(reply.kb, (answer) => {
    choose(answer);
    list();
  });
  return element("fieldset", {}, heading("legend", "Wrong? Choose the right answer"), choices, lookUp);
}

function lookUpForm(lang, found) {
  const title = element("input", { type: "text", required: true, placeholder: "Another title", ariaLabel: "Another title" });
  const problem = element("p", { className: "problem" });
  const onsubmit = (event) => {
    event.preventDefault();
    problem.textContent = "";
    call(`entity?${new URLSearchParams({ lang, title: title.value })}`).then(
      (entity) => found({ title: entity.title, entity_id: String(entity.id), source: entity.source }),
      (failure) => (problem.textContent = failure.message),
    );
  };
  return element("form", { className: "controls", onsubmit }, title, element("button", {}, "Choose"), problem);
}
