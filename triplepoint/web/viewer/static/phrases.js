// Phrases and generated words, coloured by their triple.

import { el } from "../shared/dom.js";

const HUES = [185, 285, 45, 140, 350, 245, 90, 320, 20, 215];

/** The generation's record of each generated word's element. */
export const traces = new WeakMap();

/** Gives each triple a hue of its own when first asked, so that neighbours in a text differ most. */
export function palette() {
  const hues = new Map();
  return (triple) => {
    if (triple && !hues.has(triple)) {
      // Each further round falls between the hues of those before.
      const round = Math.floor(hues.size / HUES.length);
      hues.set(triple, HUES[hues.size % HUES.length] + (round && 24 / (round + 1)));
    }
    return hues.get(triple) ?? null;
  };
}

/** The attributes of something that answers to the pointer and to the keyboard. */
export function pointable({ entity, triple, slot }) {
  const role = entity ? "button" : null;
  return { tabindex: 0, role, "data-entity": entity, "data-triple": triple, "data-slot": slot };
}

export function phraseView(phrase, hue) {
  const generated = "token" in phrase;
  if (phrase.kind === "text" && !generated) {
    return phrase.cut ? el("span", { "data-cut": true }, phrase.text) : phrase.text;
  }
  const attributes = { ...pointable(phrase), "--hue": hue(phrase.triple), "data-cut": phrase.cut };
  const element = el(`span.phrase.${phrase.kind}`, attributes, phrase.text);
  if (generated) traces.set(element, phrase);
  return element;
}

/** Gives the rows that a generated text says or copies from their colours. */
export function markSaid(rows, { phrases, said }, hue) {
  const used = new Set([...phrases.map((phrase) => phrase.triple), ...said]);
  for (const row of rows) {
    const number = Number(row.dataset.triple);
    row.toggleAttribute("data-said", used.has(number));
    if (used.has(number)) row.style.setProperty("--hue", hue(number));
  }
}
