// Draws whatever the address asks for, and handles the keyboard.

import { byId, count, el, notice } from "../shared/dom.js";
import { at, corpus, filters, get, link, state, wasRebuilt } from "./api.js";
import { exampleView } from "./example.js";
import { setUpFilters, showFilters } from "./filters.js";
import { watchPointing } from "./highlight.js";
import { entryAt, hiddenView, listPage, showList } from "./list.js";
import { pastedView } from "./pasted.js";
import { statisticsView } from "./statistics.js";

const main = byId("main");
const VIEWS = {
  examples,
  statistics,
  write: async () => ({ title: "Your triples", content: pastedView() }),
};
let place = { rank: null, total: 0 };

// Drawing and paging take turns, so that each key press counts from where the last one led.
let queue = Promise.resolve();
let steps = 0;
const enqueue = (job) => (queue = queue.then(job).catch((error) => show(failure(error))));

function addressChanged() {
  steps = 0;
  enqueue(draw);
}

async function draw() {
  const address = location.hash;
  const view = Object.hasOwn(VIEWS, state().view) ? state().view : "examples";
  const parts = await VIEWS[view]().catch(failure);
  if (address !== location.hash) return;
  if (parts.address) history.replaceState(null, "", parts.address);
  document.body.dataset.view = view;
  for (const tab of document.querySelectorAll(".top nav a")) {
    tab.href = link({ view: tab.dataset.view === "examples" ? null : tab.dataset.view });
    tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
  }
  place = parts.place ?? place;
  showFilters(parts.page?.class);
  if (parts.page) showList(parts.page, parts.entry);
  show(parts);
}

function show({ title, content }) {
  document.title = `${title} · Triplepoint`;
  byId("forms").hidePopover();
  byId("wires").replaceChildren();
  main.replaceChildren(content);
  main.scrollTo(0, 0);
  // With the focus here, PageDown scrolls the example and Tab goes on to its phrases.
  if (!document.activeElement.closest("#filters")) main.focus();
}

function failure(error) {
  const start = el("a", { href: "#" }, "Start again");
  return { title: "Not shown", content: notice("Nothing to show", error.message, " ", start) };
}

async function statistics() {
  return { title: "Statistics", content: statisticsView((await get("statistics")).tables) };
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
    return { ...parts, title: shown.entry.label, content: exampleView(shown, where, moves) };
  }
  const advice = hiddenView(page) || "Try fewer letters, or another class or split.";
  const nothing = { title: "No match", content: notice("No example matches", advice) };
  return { ...parts, ...(shown ?? nothing) };
}

async function goTo(rank) {
  const address = location.hash;
  const entry = place.total && (await entryAt(Math.max(0, Math.min(rank, place.total - 1))));
  if (!entry || address !== location.hash || link(at(entry)) === address) return;
  history.pushState(null, "", link(at(entry)));
  await draw();
}

/** Presses that come while an example is loading add up to one move. */
function step(by) {
  steps += by;
  enqueue(() => {
    const distance = steps;
    steps = 0;
    return distance && goTo((place.rank ?? -1) + distance);
  });
}

const moves = {
  previous: () => step(-1),
  next: () => step(1),
  random: () => enqueue(() => goTo(Math.floor(Math.random() * place.total))),
};

const PAGING = {
  ArrowRight: moves.next,
  j: moves.next,
  ArrowLeft: moves.previous,
  k: moves.previous,
};
const KEYS = {
  ...PAGING,
  r: moves.random,
  s: () => (location.hash = link({ view: state().view === "statistics" ? null : "statistics" })),
  "/": () => byId("filters").q.select(),
  "?": () => byId("keys").togglePopover(),
};

let spelledAt = -Infinity;
addEventListener("keydown", (event) => {
  const { key, target, timeStamp } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("textarea, input:not([type=checkbox])")) return;
  if (target.matches("select")) {
    // Letters choose from a menu, but a paging key pages unless it is part of a name being spelt.
    const spelling = key.length === 1 && (!PAGING[key] || timeStamp - spelledAt < 1000);
    if (spelling) spelledAt = timeStamp;
    if (spelling || !PAGING[key]) return;
    main.focus();
  }
  if (!KEYS[key] || (state().view && key !== "s" && key !== "?")) return;
  event.preventDefault();
  KEYS[key]();
});
addEventListener("hashchange", addressChanged);

const { name, splits } = corpus.manifest;
const size = Object.values(splits).reduce((sum, rows) => sum + rows, 0);
byId("corpus-name").textContent = `${name} · ${count(size)} examples`;
if (wasRebuilt) byId("corpus-name").append(el("b", { role: "status" }, "rebuilt just now"));
setUpFilters(addressChanged);
watchPointing(main);
addressChanged();
