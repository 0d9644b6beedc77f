// What the panel says of one name: its entity, and the reasons for it or the correction that decided it.

import { NOT_A_NAME, isSame, nameOf, percent } from "./answers.js";
import { element, heading, quiet } from "./dom.js";
import { fixWith, holdsEverywhere } from "./fixes.js";
import { reasons } from "./reasons.js";
import { get } from "./server.js";

export function detailsOf(name, kb, remove) {
  if (name.isSelection) return [element("h2", { dir: "auto" }, name.text), quiet("These words have no link of their own yet.")];
  const facts = [
    `“${name.text}”`,
    name.type,
    !name.correction && `${percent(name.score)} sure`,
    name.source === "own" ? `your catalogue, ${name.entity_id}` : name.qid,
  ];
  return [
    element("h2", { dir: "auto" }, titleOf(name, kb)),
    quiet(facts.filter(Boolean).join(" · ")),
    descriptionOf(name, kb),
    ...(name.correction ? correctionOf(name, remove) : evidenceOf(name)),
  ];
}

function titleOf(name, lang) {
  const { title, url } = name;
  if (title === null) return nameOf(name);
  // The address comes from a dump or a catalogue, so it is followed only if it is a web address.
  if (!/^https?:\/\//.test(url ?? "")) return title;
  return element("a", { href: url, lang, target: "_blank", rel: "noreferrer" }, title);
}

function descriptionOf(name, lang) {
  const description = element("p", { id: "description", dir: "auto" });
  if (name.title !== null) {
    get("entity", { lang, ...(name.source === "own" ? { id: name.entity_id } : { title: name.title }) }).then(
      (entity) => Object.assign(description, { lang, textContent: entity.description }),
      (failure) => (description.textContent = failure.message),
    );
  } else if (!name.correction) {
    description.textContent = "Nothing in this knowledge base fits well enough.";
  } else if (name.source === NOT_A_NAME.source && name.correction.entity_kind !== NOT_A_NAME.source) {
    description.textContent = "The entity of its correction is gone, or is not among those that --only allows.";
  }
  return description;
}

function correctionOf({ correction }, remove) {
  const fix = fixWith(correction);
  const whose = fix ? "Your fix" : "One of the server’s corrections";
  const where = holdsEverywhere(correction) ? `wherever “${correction.text}” stands` : "in this place alone";
  const said = element("p", { id: "decided" }, `${whose} decided this. It holds ${where}. `);
  if (fix) said.append(element("button", { onclick: () => remove(fix) }, "Remove this fix"));
  return [heading("h3", "Why"), said];
}

function evidenceOf(name) {
  const evidence = Object.entries(name.explanation?.evidence ?? {});
  if (!evidence.length) return [];
  const sentences = reasons(name.explanation.evidence).map(({ isFor, sentence }) =>
    element("li", { className: isFor ? "for" : "against" }, sentence),
  );
  const rows = evidence.map(([kind, odds]) => {
    const figure = (odds < 0 ? "−" : "+") + Math.abs(odds).toFixed(2);
    return element("tr", {}, element("th", { scope: "row" }, kind), element("td", {}, figure));
  });
  return [
    heading("h3", "Why"),
    quiet(`The runner-up is ${runnerUpOf(name)}.`),
    element("ul", { id: "reasons" }, ...sentences),
    element(
      "details",
      {},
      element("summary", {}, "Show the numbers"),
      quiet("The log-odds that each kind of evidence adds for this answer."),
      element("table", { id: "evidence" }, ...rows),
    ),
  ];
}

// An explanation gives only a title, which the answer may share.
function runnerUpOf(name) {
  const title = name.explanation.runner_up;
  if (title === null) return "an unknown entity";
  const rival = name.candidates.find((each) => each.title === title && !isSame(each, name));
  if (title !== name.title || rival?.source === "own") return `“${rival ? nameOf(rival) : title}”`;
  return rival ? `the article “${title}”` : "another entity of the same name";
}
