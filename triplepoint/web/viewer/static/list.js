// The search box, the filters and the list of what they select.

import { at, className, corpus, filters, get, link, shorten } from "./api.js";
import { byId, count, el } from "./dom.js";

const PAGE = 50;
const form = byId("filters");
let latest = { key: null, page: null };
let shown = null;
let marked = null;

/** The page of the list that holds `rank`. */
export async function listPage(rank) {
  const fields = { ...filters(), start: rank - (rank % PAGE), size: PAGE };
  const key = JSON.stringify(fields);
  if (latest.key === key) return latest.page;
  const page = { ...(await get("list", fields)), start: fields.start };
  latest = { key, page };
  return page;
}

export const entryAt = async (rank) => (await listPage(rank)).entries[rank % PAGE];

/** Draws a page of the list, and marks the entry `current`. */
export function showList(page, current) {
  const list = byId("list");
  if (page !== shown) list.replaceChildren(...listView(page));
  [shown, marked] = [page, current];
  list.querySelectorAll("li a").forEach((anchor, i) => {
    const isCurrent = page.entries[i].position === current?.position;
    anchor.href = link(at(page.entries[i]));
    anchor.ariaCurrent = isCurrent ? "true" : null;
    if (isCurrent) anchor.scrollIntoView({ block: "nearest" });
  });
}

function listView({ entries, start, total, near }) {
  if (!total) return [el("p.empty", {}, "No match. ", el("a", { href: "#" }, "Clear the search"))];
  const turn = (label, text, rank) => {
    const onclick = async () => showList(await listPage(rank), marked);
    const disabled = rank < 0 || rank >= total;
    return el("button.icon", { "aria-label": label, disabled, onclick }, text);
  };
  const range = `${count(start + 1)}–${count(start + entries.length)} of ${count(total)}`;
  return [
    near ? el("p.empty", {}, "No match. The nearest names:") : "",
    el("ol", {}, entries.map(entryView)),
    el(
      "footer",
      {},
      el("span", {}, range),
      turn("Previous page", "‹", start - PAGE),
      turn("Next page", "›", start + PAGE),
    ),
  ];
}

function entryView(entry) {
  const split = entry.split ?? "dropped";
  return el(
    "li",
    {},
    el(
      "a",
      { "data-split": split },
      el("span.name", {}, entry.label, entry.n > 1 && el("small", {}, ` ${entry.n}`)),
      el("span.about", {}, el("span", {}, className(entry.type)), el("span.split", {}, split)),
    ),
  );
}

export function setUpFilters(draw) {
  const option = (value, text) => el("option", { value }, text);
  const { splits, dropped } = corpus.manifest;
  const names = [...Object.keys(splits), ...(Object.keys(dropped).length ? ["dropped"] : [])];
  form.split.append(...names.map((name) => option(name, name)));
  form.class.append(
    ...corpus.classes.map(([iri, n]) => option(shorten(iri), `${className(iri)} (${count(n)})`)),
  );

  let timer;
  const apply = () => {
    clearTimeout(timer);
    const fields = Object.fromEntries(new FormData(form));
    history.replaceState(null, "", link({ ...fields, entity: null, n: null }));
    draw();
  };
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, 150);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    apply();
    form.q.blur();
  });
}

/** Puts the address's filters in the form, except where the user is typing. */
export function showFilters() {
  for (const [name, value] of Object.entries(filters())) {
    if (form[name] !== document.activeElement) form[name].value = value ?? "";
  }
}
