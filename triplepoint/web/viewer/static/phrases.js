// Phrases and generated words, coloured by their triple.

import { el } from "./dom.js";

const HUES = [185, 285, 45, 140, 350, 245, 90, 320, 20, 215];

/** The generation's record of each generated word's element. */
export const traces = new WeakMap();

/** A triple's hue. They go round in the summary's order, so that neighbours differ. */
export function hues({ phrases, triples }) {
  const mentioned = phrases.map((phrase) => phrase.triple).filter(Boolean);
  const order = [...new Set([...mentioned, ...triples.map((triple) => triple.number)])];
  return (triple) => (triple ? HUES[order.indexOf(triple) % HUES.length] : null);
}

/** The attributes of something that answers to the pointer and to the keyboard. */
export function pointable({ entity, triple, slot }) {
  const role = entity ? "button" : null;
  return { tabindex: 0, role, "data-entity": entity, "data-triple": triple, "data-slot": slot };
}

export function phraseView(phrase, hue) {
  const generated = "token" in phrase;
  if (phrase.kind === "text" && !generated) return phrase.text;
  const attributes = { ...pointable(phrase), "--hue": hue(phrase.triple) };
  const element = el(`span.phrase.${phrase.kind}`, attributes, phrase.text);
  if (generated) traces.set(element, phrase);
  return element;
}
