// The server's JSON, and the address bar, which holds all of the page's state.

import { byId, notice } from "../shared/dom.js";
import { request } from "../shared/request.js";

const encode = (fields) =>
  String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value))).replaceAll(
    "%3A",
    ":",
  );

export const corpus = await request("api/corpus").catch((error) => {
  byId("main").replaceChildren(notice("Nothing to show", error.message));
  throw error;
});

export const wasRebuilt = Boolean(sessionStorage.rebuilt);
delete sessionStorage.rebuilt;

/** Once the corpus has been rebuilt, all that the page knows is stale, so it loads afresh. */
export async function get(route, fields = {}) {
  const answer = await request(`api/${route}?${encode({ ...fields, version: corpus.version })}`);
  if (!answer.rebuilt) return answer;
  sessionStorage.rebuilt = true;
  location.reload();
  return new Promise(() => {});
}

/** `dbr:Village` for its IRI. */
export function shorten(iri) {
  const known = Object.entries(corpus.prefixes).find(([, start]) => iri.startsWith(start));
  return known ? known[0] + iri.slice(known[1].length) : iri;
}

const classNames = new Map(corpus.classes);
export const className = (iri) => (classNames.get(iri) ?? shorten(iri ?? "")).replace(/^dbo:/, "");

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
