// The user's fixes to wrong links, and the files of labels and corrections that they make.

import { element, recall, remember } from "./dom.js";

export const UNKNOWN = { title: null, entity_id: null, source: null };
export const NOT_A_NAME = { ...UNKNOWN, isNoName: true };

// Each fixed text as { kb, text, links, fixes }. The last two have mentions by their spans.
let documents = recall("fixes") ?? [];

const spanOf = ({ start, end }) => `${start}-${end}`;
const isFor = (reply) => (each) => each.kb === reply.kb && each.text === reply.text;
const ofKb = (kb) => documents.filter((each) => each.kb === kb);

export function isSame(one, other) {
  const id = (each) => (each.source === "own" ? each.entity_id : null);
  return one.title === other.title && id(one) === id(other) && !one.isNoName === !other.isNoName;
}

function labelOf({ start, end, text }, { title, entity_id, source, isNoName }) {
  return { start, end, text, title, entity_id, source, isNoName };
}

export function fixOf(reply, mention) {
  return documents.find(isFor(reply))?.fixes[spanOf(mention)];
}

export function setFix(reply, mention, answer) {
  const fixes = { ...documents.find(isFor(reply))?.fixes };
  delete fixes[spanOf(mention)];
  if (!isSame(answer, mention)) fixes[spanOf(mention)] = labelOf(mention, answer);
  const links = Object.fromEntries(reply.mentions.map((each) => [spanOf(each), labelOf(each, each)]));
  documents = documents.filter((each) => !isFor(reply)(each));
  if (Object.keys(fixes).length) documents.push({ kb: reply.kb, text: reply.text, links, fixes });
  remember("fixes", documents);
}

export function countFixes(kb) {
  return ofKb(kb).flatMap((each) => Object.keys(each.fixes)).length;
}

export function downloadLabels(kb) {
  const lines = ofKb(kb).map(({ text, links, fixes }) => {
    const mentions = Object.values({ ...links, ...fixes }).filter((each) => !each.isNoName);
    return `${JSON.stringify({ text, mentions: mentions.sort((one, other) => one.start - other.start) })}\n`;
  });
  download(`labels-${kb}.jsonl`, lines);
}

export function downloadCorrections(kb) {
  // A text has one correction, so its latest fix counts.
  const entities = new Map();
  for (const fix of ofKb(kb).flatMap((each) => Object.values(each.fixes))) {
    entities.set(fix.text, (fix.source === "own" ? fix.entity_id : fix.title) ?? "");
  }
  const rows = [["text", "entity"], ...entities].map((row) => `${row.map(cell).join(",")}\r\n`);
  download(`corrections-${kb}.csv`, ["\ufeff", ...rows]);
}

// The apostrophe keeps a spreadsheet from running the text as a formula. liel reads past it.
function cell(text) {
  return `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function download(name, parts) {
  const href = URL.createObjectURL(new Blob(parts));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
