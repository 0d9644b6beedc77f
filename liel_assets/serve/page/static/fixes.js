// The user's fixes. Each is a row of corrections that the server made, and only the server says what it does to a text.

import { NOT_A_NAME, columnsOf, nameOf } from "./answers.js";
import { recall, remember } from "./dom.js";
import { post } from "./server.js";

// Each fix is { row, answer, start, end, source }, where `source` is the place in `sources` of the request for its text.
let { fixes, sources, downloaded } = recall("corrections") ?? { fixes: [], sources: [], downloaded: "" };

const rowsOf = (some) => some.map((fix) => fix.row);
const isEqual = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export const allFixes = () => fixes;
export const rows = () => rowsOf(fixes);
export const sourceOf = (fix) => sources[fix.source];
export const fixWith = (row) => fixes.find((fix) => isEqual(fix.row, row));
export const isEverywhere = (row) => !(row.occurrence || row.text_before || row.text_after);
export const areDownloaded = () => !fixes.length || downloaded === JSON.stringify(rows());

// A fix for everywhere may have needed a local row too, to overrule a longer name.
export function holdsEverywhere(row) {
  const fix = fixWith(row);
  const isTwin = (each) => ["source", "start", "end"].every((name) => each[name] === fix?.[name]);
  return [row, ...rowsOf(fixes.filter(isTwin))].some(isEverywhere);
}

export function markDownloaded(some) {
  downloaded = JSON.stringify(some);
  keep(fixes);
}

export function remove(fix) {
  keep(fixes.filter((each) => !isEqual(each.row, fix.row)));
}

// It takes the place of any fix that was made on the same words.
export async function add(request, { start, end }, answer, everywhere) {
  const isOnText = (fix) => sourceOf(fix).text === request.text && fix.row.kb === request.lang;
  const others = fixes.filter((fix) => !(isOnText(fix) && fix.start === start && fix.end === end));
  const wanted = { start, end, ...columnsOf(answer), everywhere };
  const reply = await post("page/fix", { ...request, fixes: rowsOf(others), fix: wanted });
  const source = fixes.find(isOnText)?.source ?? sources.length;
  sources[source] = request;
  const made = { answer: nameOf(answer), start, end, source };
  keep(reply.fixes.map((row) => others.find((fix) => isEqual(fix.row, row)) ?? { row, ...made }));
}

// A text's links with the fixes applied, and as `names` those together with the corrected spans that have no link.
export async function linkWithFixes(request) {
  const reply = await post("page/link", { ...request, fixes: rows() });
  const names = new Map(reply.mentions.map((mention) => [mention.start, mention]));
  const points = Array.from(reply.text); // offsets count code points, and JavaScript's strings do not
  for (const { start, end, correction } of reply.corrected) {
    const unlinked = { start, end, text: points.slice(start, end).join(""), ...NOT_A_NAME };
    names.set(start, { ...(names.get(start) ?? unlinked), correction });
  }
  return { ...reply, points, names: [...names.values()].sort((one, other) => one.start - other.start) };
}

function keep(changed) {
  const used = [...new Set(changed.map((fix) => fix.source))];
  fixes = changed.map((fix) => ({ ...fix, source: used.indexOf(fix.source) }));
  sources = used.map((place) => sources[place]);
  remember("corrections", { fixes, sources, downloaded });
}
