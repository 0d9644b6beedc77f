// A link's evidence in plain sentences.

const NAME = "The name itself points";
const POPULARITY = "Popularity points";
const WORDS = "The words around the name point";
const OTHER_NAMES = "The text’s other names point";
const OPENINGS = {
  "name": NAME,
  "title": NAME,
  "P(s|e)": NAME,
  "mention": "The way the name is written points",
  "popularity": POPULARITY,
  "prior": POPULARITY,
  "P(e)": POPULARITY,
  "link prior": "The name’s usual meaning points",
  "link properties": "Wikipedia’s links point",
  "coreference": "Another mention in the text points",
  "words": WORDS,
  "text": WORDS,
  "context": WORDS,
  "P(words|e)": WORDS,
  "topic": "The text’s subject points",
  "type": "The kind of thing that fits here points",
  "coherence": OTHER_NAMES,
  "P(graph|e)": OTHER_NAMES,
  "component": "The answers for nearby names point",
  "base rate": "How often names are known at all points",
  "wiki": "The fit of Wikipedia’s entity points",
  "labels": "Your labels point",
};
const [SLIGHT, CLEAR, STRONG] = [0.1, 0.5, 2]; // in log-odds

export function reasons(evidence) {
  const summed = new Map();
  for (const [kind, odds] of Object.entries(evidence)) {
    const opening = OPENINGS[kind] ?? `Other evidence (${kind}) points`;
    summed.set(opening, (summed.get(opening) ?? 0) + odds);
  }
  return [...summed]
    .filter(([, odds]) => Math.abs(odds) >= SLIGHT)
    .sort(([, one], [, other]) => other - one)
    .map(([opening, odds]) => {
      const degree = Math.abs(odds) >= STRONG ? " strongly" : Math.abs(odds) < CLEAR ? " slightly" : "";
      return { isFor: odds > 0, sentence: `${opening}${degree} to ${odds > 0 ? "this answer" : "the runner-up"}.` };
    });
}
