// The lines that join a phrase to its slot.

import { byId } from "../shared/dom.js";

const GAP = 7;

/** Draws a line for each pair of a phrase and its slot or triple. */
export function drawWires(pairs) {
  byId("wires").replaceChildren(...pairs.flatMap(([phrase, target]) => wire(phrase, target)));
}

function wire(phrase, target) {
  const box = (selector) => document.querySelector(selector).getBoundingClientRect();
  const [summaries, triples] = [box(".summaries"), box(".triples")];
  const to = (target.querySelector(".number") ?? target).getBoundingClientRect();
  const middle = to.top + to.height / 2;
  // The summaries stay in view while the triples scroll away beneath them.
  if (middle < summaries.bottom + 2 * GAP) return [];

  // It runs between the cards and then beside the slots, so that it crosses little text.
  const lines = [...phrase.getClientRects()];
  const down = Boolean(phrase.closest(".summaries"));
  const from = down ? lines.at(-1) : lines[0];
  const [lane, gutter] = [down ? summaries.bottom + GAP : triples.bottom + GAP, to.left - GAP];
  const x = from.left + from.width / 2;
  const route = [
    [x, lane],
    [gutter, lane],
    [gutter, middle],
    [to.left, middle],
  ];
  // On its way down it passes under the strip that explains it.
  const d = down
    ? `M${x},${from.bottom}V${box(".summaries footer").top}${rounded([[x, summaries.bottom], ...route])}`
    : rounded([[x, from.top], ...route]);
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", d);
  path.style.setProperty("--hue", phrase.style.getPropertyValue("--hue"));
  return [path];
}

/** The path through `points`, with round corners. */
function rounded(points) {
  const towards = ([x, y], [toX, toY]) => {
    const step = (distance) => Math.max(-GAP, Math.min(GAP, distance / 2));
    return [x + step(toX - x), y + step(toY - y)];
  };
  const corners = points
    .slice(1, -1)
    .map(
      (corner, i) => `L${towards(corner, points[i])}Q${corner} ${towards(corner, points[i + 2])}`,
    );
  return `M${points[0]}${corners.join("")}L${points.at(-1)}`;
}
