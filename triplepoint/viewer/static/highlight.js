// Pointing at a phrase lights its triple and slot, and the reverse.

import { shorten } from "./api.js";
import { byId, el, percent } from "./dom.js";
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
  addEventListener("scroll", () => source && light(main, source), true);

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
  const slots = all(".slot[data-slot]").filter(({ dataset }) =>
    slot ? dataset.slot === slot : phrases.some((phrase) => phrase.dataset.slot === dataset.slot));

  all(".lit").forEach((element) => element.classList.remove("lit"));
  [source, row, ...phrases, ...slots].forEach((element) => element?.classList.add("lit"));
  const ends = source?.matches(".phrase") ? [source] : phrases.filter((p) => p.closest(".summary"));
  const target = (phrase) => slots.find((s) => s.dataset.slot === phrase.dataset.slot) ?? row;
  drawWires(row ? ends.map((phrase) => [phrase, target(phrase)]) : []);
  showAttention(all(".attention"), traces.get(source)?.attention);
  byId("reading")?.replaceChildren(...(source ? explain(source, row, phrases) : []));
}

function belongs({ dataset }, source, row) {
  if (source?.dataset.slot) return dataset.slot === source.dataset.slot;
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

/** One line on what is being pointed at. */
function explain(source, row, phrases) {
  const { slot, entity } = source.dataset;
  const triple = row && `triple ${row.dataset.triple}`;
  const trace = traces.get(source);
  let what = "Generated from the vocabulary";
  if (!source.matches(".phrase")) {
    const used = phrases.some((phrase) => phrase.closest("#original"));
    what = slot ? `Slot ${slot} is ${used ? "" : "not "}copied into the summary`
      : `The summary ${used ? "mentions" : "does not mention"} ${triple}`;
  } else if (source.matches(".item")) what = "The main entity";
  else if (source.matches(".copied")) what = `Copied from ${slot ? `slot ${slot}, ` : ""}${triple}`;
  else if (source.matches(".mentioned")) what = `Names ${triple} by a form that is in no slot`;
  else if (source.matches(".linked")) what = "An entity outside the triples";

  const details = entity && !trace ? [shorten(entity)] : [];
  if (typeof trace?.p_gen === "number") details.push(`p_gen ${trace.p_gen.toFixed(2)}`);
  if (trace?.attention) {
    const most = Math.max(...trace.attention);
    details.push(`${percent(most)} of attention on triple ${trace.attention.indexOf(most) + 1}`);
  }
  return [el("strong", {}, what), ...details.map((detail) => ` · ${detail}`)];
}
