// The list of what the search and the filters select.

import { at, className, filters, get, link } from "./api.js";
import { byId, count, el } from "../shared/dom.js";

const PAGE = 50;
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
  if (page !== shown) list.replaceChildren(...listView(page).filter(Boolean));
  [shown, marked] = [page, current];
  list.querySelectorAll("li a").forEach((anchor, i) => {
    const isCurrent = page.entries[i].position === current?.position;
    anchor.href = link(at(page.entries[i]));
    anchor.ariaCurrent = isCurrent ? "true" : null;
    if (isCurrent) anchor.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  // The list is one stop for Tab. The paging keys move through it.
  const stop = list.querySelector("li a[aria-current]") ?? list.querySelector("li a");
  list.querySelectorAll("li a").forEach((anchor) => (anchor.tabIndex = anchor === stop ? 0 : -1));
}

/** What the search finds outside the chosen class and split, and why it is not listed. */
export function hiddenView({ hidden }) {
  const line = (entry) => {
    const href = link({ ...at(entry), class: null, split: null });
    const kind = entry.type ? ` (${className(entry.type)})` : "";
    const where = entry.dropped
      ? `was dropped, because ${entry.reason}`
      : `is in ${entry.split}${kind}`;
    return el("span.hidden", {}, el("a", { href }, entry.label), ` ${where}.`);
  };
  return hidden.length > 0 && hidden.map(line);
}

function listView(page) {
  const { entries, start, total, near, hidden } = page;
  if (!total) return [el("p.empty", {}, "No match. ", el("a", { href: "#" }, "Clear the search"))];
  const turn = (label, text, rank) => {
    const onclick = async () => showList(await listPage(rank), marked);
    const disabled = rank < 0 || rank >= total;
    return el("button.icon", { "aria-label": label, disabled, onclick }, text);
  };
  const range = `${count(start + 1)}–${count(start + entries.length)} of ${count(total)}`;
  return [
    hidden.length && el("p.empty", {}, hiddenView(page)),
    near && el("p.empty", {}, "No match. The nearest names:"),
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
