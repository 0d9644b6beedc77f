// Texts and titles enter the page only as text nodes, never as markup.

const CANDIDATES = 5;
const [form, text, language, concepts, status, error, result, linked, details] = [
  "form", "text", "lang", "concepts", "status", "error", "result", "linked", "details",
].map((id) => document.getElementById(id));
const hint = details.firstElementChild;
let latestRequest = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function call(path, options) {
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is liel serve still running?");
  });
  const body = await reply.json().catch(() => ({}));
  if (!reply.ok) throw new Error(body.detail ?? `The server answered with status ${reply.status}.`);
  return body;
}

function languageName(code) {
  try {
    const name = new Intl.DisplayNames(["en"], { type: "language", fallback: "none" }).of(code);
    return name ? `${name} (${code})` : code;
  } catch {
    return code; // not every Wikipedia's code is a valid language tag
  }
}

async function listLanguages() {
  const codes = Object.keys((await call("health")).languages);
  const preferred = navigator.languages.map((tag) => tag.split("-")[0]).find((code) => codes.includes(code));
  language.replaceChildren(...codes.map((code) => new Option(languageName(code), code)));
  language.value = preferred ?? codes[0];
}

async function link() {
  const request = ++latestRequest;
  const lang = language.value;
  error.textContent = "";
  status.textContent = "Linking…";
  try {
    const reply = await call("link", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ lang, text: text.value, concepts: concepts.checked, top: CANDIDATES, explain: true }),
    });
    if (request === latestRequest) showDocument(reply, lang);
  } catch (failure) {
    if (request !== latestRequest) return;
    result.hidden = true;
    details.replaceChildren(hint);
    status.textContent = "";
    error.textContent = failure.message;
  }
}

function showDocument({ text: whole, mentions, release }, lang) {
  const points = Array.from(whole); // offsets count code points, and JavaScript's strings do not
  const pieces = document.createDocumentFragment();
  let position = 0;
  for (const mention of mentions) {
    pieces.append(points.slice(position, mention.start).join(""));
    pieces.append(highlight(points.slice(mention.start, mention.end).join(""), mention, lang));
    position = mention.end;
  }
  pieces.append(points.slice(position).join(""));
  linked.lang = lang;
  linked.replaceChildren(pieces);
  result.hidden = false;
  details.replaceChildren(hint);
  const unknown = mentions.filter((mention) => mention.title === null).length;
  status.textContent = mentions.length
    ? `${mentions.length - unknown} linked, ${unknown} unknown. Release ${release}.`
    : `No names found. Is the text in ${languageName(lang)}?`;
}

// A real button cannot wrap across lines with the text around it.
function highlight(name, mention, lang) {
  const className = mention.title === null ? "unknown" : "known";
  const mark = element("span", { className, tabIndex: 0, title: mention.title ?? "Unknown entity" }, name);
  mark.setAttribute("role", "button");
  mark.setAttribute("aria-controls", details.id);
  mark.addEventListener("click", () => {
    linked.querySelector("[aria-current]")?.removeAttribute("aria-current");
    mark.setAttribute("aria-current", "true");
    showMention(mention, lang);
  });
  mark.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    mark.click();
  });
  return mark;
}

function showMention(mention, lang) {
  const description = element("p", { id: "description", dir: "auto" });
  const facts = [`“${mention.text}”`, `score ${mention.score.toFixed(2)}`, mention.qid ?? mention.cluster];
  details.replaceChildren(
    element("h2", { dir: "auto" }, titleOf(mention, lang)),
    element("p", { className: "quiet" }, facts.filter(Boolean).join(" · ")),
    description,
    ...candidatesOf(mention),
    ...evidenceOf(mention),
  );
  if (mention.title === null) {
    description.textContent = "Nothing in this knowledge base fits well enough.";
    return;
  }
  const name = mention.source === "own" ? { id: mention.entity_id } : { title: mention.title };
  call(`entity?${new URLSearchParams({ lang, ...name })}`).then(
    (entity) => Object.assign(description, { lang, textContent: entity.description }),
    (failure) => (description.textContent = failure.message),
  );
}

function titleOf({ title, url }, lang) {
  if (title === null) return "Unknown entity";
  // The address comes from a dump, so it is followed only if it is a web address.
  if (!/^https?:\/\//.test(url ?? "")) return title;
  return element("a", { href: url, lang, target: "_blank", rel: "noreferrer" }, title);
}

function candidatesOf({ candidates }) {
  if (!candidates.length) return [];
  const rows = candidates.map(({ title, score }) => barRow(title, score, score.toFixed(2)));
  return [heading("Candidates"), element("table", { id: "candidates" }, ...rows)];
}

function evidenceOf({ explanation }) {
  const evidence = Object.entries(explanation?.evidence ?? {});
  if (!evidence.length) return [];
  const largest = Math.max(...evidence.map(([, odds]) => Math.abs(odds))) || 1;
  const rows = evidence.map(([kind, odds]) =>
    barRow(kind.replaceAll("_", " "), odds / largest, (odds < 0 ? "−" : "+") + Math.abs(odds).toFixed(2)),
  );
  const rival = explanation.runner_up ?? "an unknown entity";
  return [
    heading("Evidence"),
    element("p", { className: "quiet" }, `Log-odds for this answer over ${rival}`),
    element("table", { id: "evidence" }, ...rows),
  ];
}

function heading(words) {
  return element("h3", { className: "heading" }, words);
}

function barRow(label, share, figure) {
  const bar = element("div", { className: share < 0 ? "bar against" : "bar" });
  bar.style.width = `${Math.abs(share) * 100}%`;
  const cells = [element("th", { scope: "row" }, label), element("td", {}, bar), element("td", {}, figure)];
  return element("tr", {}, ...cells);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  link();
});
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
listLanguages().catch((failure) => (error.textContent = failure.message));
