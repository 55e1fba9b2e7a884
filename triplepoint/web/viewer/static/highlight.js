// Pointing at a phrase lights its triple and slot, and the reverse.

import { shorten } from "./api.js";
import { byId, el, percent } from "../shared/dom.js";
import { showForms } from "./forms.js";
import { traces } from "./phrases.js";
import { drawWires } from "./wires.js";

const SOURCES = ".phrase[tabindex], .slot[data-slot], .triple";

export function watchPointing(main) {
  let source = null;
  const point = (target) => {
    source = target?.closest(SOURCES) ?? null;
    light(main, source);
  };
  main.addEventListener("pointerover", (event) => point(event.target));
  main.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(null));
  main.addEventListener("focusin", (event) => point(event.target));
  main.addEventListener("focusout", () => point(null));
  addEventListener("scroll", () => source?.isConnected && light(main, source), true);

  const open = ({ target }) => {
    const named = target.closest("[data-entity]");
    if (named) showForms(named.dataset.entity, named);
  };
  main.addEventListener("click", open);
  main.addEventListener("keydown", (event) => event.key === "Enter" && open(event));
}

function light(main, source) {
  const all = (selector) => [...main.querySelectorAll(selector)];
  const row = source?.closest(".triple") ?? all(".triple")[source?.dataset.triple - 1];
  const slot = source?.dataset.slot;
  const phrases = all(".phrase[tabindex]").filter((phrase) => belongs(phrase, source, row));
  // A phrase lights its own slot, if it has one. A triple lights all that its phrases copy.
  const copying = slot || source?.matches(".phrase") ? [source] : phrases;
  const slots = all(".slot[data-slot]").filter(({ dataset }) =>
    copying.some((phrase) => phrase.dataset.slot === dataset.slot),
  );
  const predicate = source?.matches(".phrase.predicate") ? row?.querySelector(".predicate") : null;

  all(".lit").forEach((element) => element.classList.remove("lit"));
  [source, row, predicate, ...phrases, ...slots].forEach((element) =>
    element?.classList.add("lit"),
  );
  const ends = source?.matches(".phrase") ? [source] : phrases.filter((p) => p.closest(".summary"));
  const target = (phrase) => slots.find((s) => s.dataset.slot === phrase.dataset.slot) ?? row;
  drawWires(row ? ends.map((phrase) => [phrase, target(phrase)]) : []);
  showAttention(all(".attention"), traces.get(source)?.attention);
  if (!source) showReading([]);
  else
    showReading(
      source.matches(".phrase") ? explainPhrase(source, row) : explainInput(source, phrases),
    );
}

function belongs({ dataset }, source, row) {
  if (source?.dataset.slot) return dataset.slot === source.dataset.slot;
  if (source?.matches(".phrase.predicate")) return false;
  if (row) return dataset.triple === row.dataset.triple;
  return Boolean(dataset.entity) && dataset.entity === source?.dataset.entity;
}

function showAttention(cells, weights) {
  cells.forEach((cell, i) => {
    cell.firstChild.style.setProperty("--fill", weights?.[i] ?? 0);
    cell.lastChild.textContent = weights ? percent(weights[i]) : "";
    cell.classList.toggle("shown", Boolean(weights));
  });
}

/** What a slot or a triple has to do with the real summary. */
function explainInput({ dataset }, phrases) {
  if (!byId("original")) {
    return [`The text ${"said" in dataset ? "says" : "does not say"} triple ${dataset.triple}`];
  }
  const used = phrases.some((phrase) => phrase.closest("#original"));
  if (dataset.slot) return [`Slot ${dataset.slot} is ${used ? "" : "not "}copied into the summary`];
  const summary = `The summary ${used ? "mentions" : "does not mention"} triple ${dataset.triple}`;
  return [summary, ...("said" in dataset ? ["the generated text uses it"] : [])];
}

/** Where a phrase or a generated word comes from. */
function explainPhrase(phrase, row) {
  const { slot, triple, entity } = phrase.dataset;
  const { token, text, p_gen, attention } = traces.get(phrase) ?? {};
  const origins = {
    item: token?.startsWith("[label_") ? "From the main entity's label" : "The main entity",
    copied: `Copied from ${slot ? `slot ${slot}, ` : ""}triple ${triple}`,
    predicate: `The predicate of triple ${triple}`,
    mentioned: `Names triple ${triple} by a form that is in no slot`,
    linked: "An entity outside the triples",
    text: typeof p_gen === "number" ? "Generated from the vocabulary" : "Not copied from a triple",
  };
  const most = attention && Math.max(...attention);
  return [
    Object.entries(origins).find(([kind]) => phrase.classList.contains(kind))[1],
    row?.dataset.terms ?? (entity ? shorten(entity) : token !== text && token),
    phrase.dataset.cut && "not in the supported text as it stands",
    typeof p_gen === "number" && `p_gen ${p_gen.toFixed(2)}`,
    attention && `${percent(most)} of attention on triple ${attention.indexOf(most) + 1}`,
  ].filter(Boolean);
}

function showReading([what, ...details]) {
  const parts = what ? [el("strong", {}, what), ...details.map((detail) => ` · ${detail}`)] : [];
  byId("reading")?.replaceChildren(...parts);
}
