// What a name can be taken for, in the words of the page and in the columns of a correction.

export const UNKNOWN = { title: null, source: "unknown" };
export const NOT_A_NAME = { title: null, source: "not a name" };

export function columnsOf({ title, entity_id, source }) {
  return { entity: (source === "own" ? entity_id : title) ?? "", entity_kind: source ?? UNKNOWN.source };
}

export function isSame(one, other) {
  return JSON.stringify(columnsOf(one)) === JSON.stringify(columnsOf(other));
}

export function nameOf({ title, entity_id, source }) {
  if (title === null) return source === NOT_A_NAME.source ? "Not a name" : "Unknown entity";
  if (source !== "own") return title;
  return entity_id === title ? `${title} (own)` : `${title} (own ${entity_id})`;
}

export const percent = (share) => `${Math.round(share * 100)}%`;
