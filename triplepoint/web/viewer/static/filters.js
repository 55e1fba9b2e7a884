// The search box and the two menus, kept in step with the address.

import { byId, count, el } from "../shared/dom.js";
import { className, corpus, filters, link, shorten } from "./api.js";

const PAUSE_MS = 150;
const form = byId("filters");
let timer = null;
let typed = null; // the search that typing last put in the address

export function setUpFilters(addressChanged) {
  const option = (value, text) => el("option", { value }, text);
  const { splits, dropped } = corpus.manifest;
  const names = [...Object.keys(splits), ...(Object.keys(dropped).length ? ["dropped"] : [])];
  form.split.append(...names.map((name) => option(name, name)));
  form.class.append(
    ...corpus.classes.map(([iri, , n]) => option(shorten(iri), `${className(iri)} (${count(n)})`)),
  );

  /** Each change is a step for the Back button, and a whole search is one. */
  const apply = (typing) => {
    clearTimeout(timer);
    timer = null;
    const fields = Object.fromEntries(new FormData(form));
    const before = filters();
    if (Object.keys(before).every((name) => (before[name] ?? "") === fields[name])) return;
    const address = link({ ...fields, entity: null, n: null });
    history[typing && typed ? "replaceState" : "pushState"](null, "", address);
    typed = typing ? fields.q : null;
    addressChanged();
  };
  form.q.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, PAUSE_MS, true);
  });
  form.q.addEventListener("blur", () => {
    if (timer) apply(true);
    typed = null;
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    byId("main").focus();
  });
  addEventListener("hashchange", () => (typed = null));

  for (const menu of [form.class, form.split]) {
    // Someone who steps through a closed menu by keyboard is not done with it after one change.
    let stepping = false;
    menu.addEventListener("pointerdown", () => (stepping = false));
    menu.addEventListener("keydown", ({ key }) => (stepping = key !== "Enter" && key !== " "));
    menu.addEventListener("change", () => {
      apply(false);
      if (!stepping) byId("main").focus();
    });
  }
}

/** Puts the address's filters in the form. `type` is the IRI of the class that it names. */
export function showFilters(type) {
  const { q = "", class: name = "", split = "" } = filters();
  if (!timer && form.q.value !== q) form.q.value = q;
  form.class.value = type ? shorten(type) : name;
  form.split.value = split;
}
