// Draws whatever the address asks for, and handles the keyboard.

import { at, corpus, filters, get, link, state } from "./api.js";
import { byId, count, notice } from "./dom.js";
import { exampleView } from "./example.js";
import { watchPointing } from "./highlight.js";
import { entryAt, listPage, setUpFilters, showFilters, showList } from "./list.js";
import { statisticsView } from "./statistics.js";

const main = byId("main");
let drawings = 0;
let place = { rank: null, total: 0 };

async function draw() {
  const drawing = ++drawings;
  const view = state().view === "statistics" ? "statistics" : "examples";
  const parts = await (view === "statistics" ? statistics() : examples()).catch(failure);
  if (drawing !== drawings) return;
  document.body.dataset.view = view;
  document.title = `${parts.title} · Triplepoint`;
  byId("tab-examples").href = link({ view: null });
  byId("tab-statistics").href = link({ view: "statistics" });
  byId("forms").hidePopover();
  byId("wires").replaceChildren();
  showFilters();
  place = parts.place ?? place;
  if (parts.address) history.replaceState(null, "", parts.address);
  if (parts.page) showList(parts.page, parts.entry);
  main.replaceChildren(parts.main);
  main.scrollTo(0, 0);
}

const failure = (error) => ({ title: "Not shown", main: notice("Nothing to show", error.message) });

async function statistics() {
  return { title: "Statistics", main: statisticsView((await get("statistics")).tables) };
}

async function examples() {
  const { entity, n } = state();
  const first = entity ? null : await entryAt(0);
  const wanted = first ? at(first) : { entity, n };
  const shown = wanted.entity && (await get("example", { ...filters(), ...wanted }).catch(failure));
  const page = await listPage(shown?.rank ?? 0);
  const where = { rank: shown?.rank ?? null, total: page.total };
  const parts = { page, entry: shown?.entry, place: where, address: first && link(wanted) };
  if (shown?.entry) {
    return { ...parts, title: shown.entry.label, main: exampleView(shown, where, moves) };
  }
  const advice = "Try fewer letters, or another class or split.";
  return {
    ...parts,
    ...(shown ?? { title: "No match", main: notice("No example matches", advice) }),
  };
}

async function goTo(rank) {
  if (rank < 0 || rank >= place.total) return;
  // Set at once, so that a second key press counts from here and not from the example on show.
  place = { ...place, rank };
  const entry = await entryAt(rank).catch(draw);
  if (entry && place.rank === rank) location.hash = link(at(entry));
}

const moves = {
  previous: () => goTo((place.rank ?? 1) - 1),
  next: () => goTo((place.rank ?? -1) + 1),
  random: () => goTo(Math.floor(Math.random() * place.total)),
};

const KEYS = {
  ArrowRight: moves.next,
  j: moves.next,
  ArrowLeft: moves.previous,
  k: moves.previous,
  r: moves.random,
  s: () => (location.hash = link({ view: state().view ? null : "statistics" })),
  "/": () => byId("filters").q.select(),
  "?": () => byId("keys").togglePopover(),
};

addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
addEventListener("hashchange", draw);

const { name, splits } = corpus.manifest;
const size = Object.values(splits).reduce((sum, rows) => sum + rows, 0);
byId("corpus-name").textContent = `${name} · ${count(size)} examples`;
setUpFilters(draw);
watchPointing(main);
draw();
