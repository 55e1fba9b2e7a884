// The server's JSON, and the address bar, which holds all of the page's state.

const encode = (fields) =>
  String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value))).replaceAll(
    "%3A",
    ":",
  );

export async function get(route, fields = {}) {
  const response = await fetch(`api/${route}?${encode(fields)}`).catch(() => {
    throw new Error("The viewer has stopped. Start `triplepoint view` again, and reload.");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.error ?? `The viewer answered ${response.status}.`);
  return body;
}

export const corpus = await get("corpus");

/** `dbr:Village` for its IRI. */
export function shorten(iri) {
  const known = Object.entries(corpus.prefixes).find(([, start]) => iri.startsWith(start));
  return known ? known[0] + iri.slice(known[1].length) : iri;
}

export const className = (iri) => (iri ? shorten(iri).replace(/^dbo:/, "") : "");

/** The fields of the address: view, entity, n, q, class and split. */
export const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address of the present state with some fields changed. */
export const link = (changes) => `#${encode({ ...state(), ...changes })}`;

/** The fields that name a list entry's example. */
export const at = ({ item, n }) => ({ view: null, entity: shorten(item), n: n > 1 ? n : null });

export function filters() {
  const { q, class: type, split } = state();
  return { q, class: type, split };
}
