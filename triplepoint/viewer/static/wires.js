// The curves that join a phrase to its slot.

import { byId } from "./dom.js";

/** Draws a curve for each pair of a phrase and its slot or triple. */
export function drawWires(pairs) {
  byId("wires").replaceChildren(...pairs.flatMap(([phrase, target]) => wire(phrase, target)));
}

function wire(phrase, target) {
  const lines = [...phrase.getClientRects()];
  const to = (target.querySelector(".term") ?? target).getBoundingClientRect();
  const down = lines[0].top < to.top;
  const from = down ? lines.at(-1) : lines[0];
  const [x1, y1] = [from.left + from.width / 2, down ? from.bottom : from.top];
  const [x2, y2] = [to.left + Math.min(to.width / 2, 36), down ? to.top : to.bottom];
  // The summaries stay in view while the triples scroll away beneath them.
  if (y2 < phrase.closest("article").querySelector(".summaries").getBoundingClientRect().bottom) return [];
  const middle = (y1 + y2) / 2;
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}`);
  path.style.setProperty("--hue", phrase.style.getPropertyValue("--hue"));
  return [path];
}
