// The list of fixes, and the files of corrections and labels that they make.

import { byId, element, quiet } from "./dom.js";
import * as fixes from "./fixes.js";
import { postForFile } from "./server.js";

export function listFixes(reply, remove) {
  const all = fixes.allFixes();
  byId("fixes").hidden = !all.length;
  byId("fix-count").textContent = `${all.length} ${all.length === 1 ? "fix" : "fixes"}`;
  byId("fix-list").replaceChildren(...all.map((fix) => item(fix, reply, remove)));
  showWhetherDownloaded();
}

function item(fix, reply, remove) {
  const { text, kb, text_before, text_after } = fix.row;
  const passage = element("bdi", {}, text_before, element("u", {}, text), text_after);
  const place = fixes.isEverywhere(fix.row) ? ["everywhere"] : ["only in “", passage, "”"];
  const isUnused = reply && !reply.corrected.some((each) => fixes.fixWith(each.correction) === fix);
  const words = element(
    "div",
    {},
    element("p", {}, element("bdi", {}, text), " → ", element("bdi", {}, fix.answer)),
    quiet(`${kb}, `, ...place, isUnused ? " · not used in this text" : ""),
  );
  const button = element("button", { ariaLabel: `Remove the fix of ${text}`, onclick: () => remove(fix) }, "Remove");
  return element("li", {}, words, button);
}

function showWhetherDownloaded() {
  byId("unsaved").hidden = fixes.areDownloaded();
}

async function downloadCorrections() {
  const rows = fixes.rows();
  const reply = await postForFile("page/corrections", { fixes: rows });
  download("corrections.csv", [await reply.blob()]);
  fixes.markDownloaded(rows);
  showWhetherDownloaded();
}

// Labels train one knowledge base, so each has a file.
async function downloadLabels() {
  const lines = new Map();
  for (const request of new Set(fixes.allFixes().map(fixes.sourceOf))) {
    const { text, kb, mentions } = await fixes.linkWithFixes(request);
    lines.set(kb, [...(lines.get(kb) ?? []), `${JSON.stringify({ text, mentions: mentions.map(labelOf) })}\n`]);
  }
  for (const [kb, its] of lines) download(`labels-${kb}.jsonl`, its);
}

function labelOf({ start, end, text, title, entity_id, source }) {
  return { start, end, text, title, entity_id, source };
}

function download(name, parts) {
  const href = URL.createObjectURL(new Blob(parts));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

for (const [id, work] of [["corrections", downloadCorrections], ["labels", downloadLabels]]) {
  byId(id).addEventListener("click", () => {
    byId("download-problem").textContent = "";
    work().catch((failure) => (byId("download-problem").textContent = failure.message));
  });
}
window.addEventListener("beforeunload", (event) => fixes.areDownloaded() || event.preventDefault());
