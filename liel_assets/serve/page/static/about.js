// What the text is about: its most salient entities, each of which leads to its first name.

import { isSame, nameOf, percent } from "./answers.js";
import { byId, element } from "./dom.js";

const MOST_SHOWN = 5;

export function showAbout({ about, names }, open) {
  byId("about").hidden = !about.length;
  byId("about-list").replaceChildren(...about.slice(0, MOST_SHOWN).map((entity) => item(entity, names, open)));
}

function item(entity, names, open) {
  const first = names.find((name) => isSame(name, entity) && name.cluster === entity.cluster);
  const words = entity.title === null ? `${entity.text} (unknown)` : nameOf(entity);
  const title = `Salience ${percent(entity.salience)}, from ${entity.mentions} ${entity.mentions === 1 ? "name" : "names"}`;
  const salience = element("meter", { value: entity.salience, ariaHidden: "true" });
  const button = element("button", { title, onclick: () => open(first) }, element("bdi", {}, words), salience);
  return element("li", {}, button);
}
