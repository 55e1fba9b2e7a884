// An entity's G^k set, in a card beside what was clicked.

import { at, corpus, get, link, shorten } from "./api.js";
import { bar, byId, count, el } from "../shared/dom.js";

const MARGIN = 12;

export async function showForms(entity, anchor) {
  const card = byId("forms");
  const body = await get("forms", { entity }).then(
    (answer) => formsView(entity, answer),
    (error) => [el("p", {}, error.message)],
  );
  if (!anchor.isConnected) return;
  card.replaceChildren(el("h2", {}, shorten(entity)), ...body.filter(Boolean));
  card.showPopover();
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const fitsBelow = bottom + card.offsetHeight + 2 * MARGIN < innerHeight;
  const y = fitsBelow ? bottom + MARGIN : top - card.offsetHeight - MARGIN;
  card.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - card.offsetWidth - MARGIN))}px`;
  card.style.top = `${Math.max(MARGIN, y)}px`;
}

function formsView(entity, { forms, article }) {
  const open = article && el("a", { href: link(at({ item: entity })) }, "Open its article →");
  if (!forms.length) {
    return [
      el("p", {}, "No training summary links to it, so its slots come from its label."),
      open,
    ];
  }
  const total = forms.reduce((sum, form) => sum + form.count, 0);
  const rows = forms.map(({ form, count: n, rank, frequent }) =>
    el(
      "tr",
      { "data-slotted": frequent && rank <= corpus.manifest.q },
      el("td", {}, form),
      el("td", {}, bar(n / forms[0].count)),
      el("td", {}, count(n)),
    ),
  );
  const use = forms[0].frequent
    ? `It is frequent, so its commonest forms fill its ${corpus.manifest.q === 1 ? "slot" : "slots"}.`
    : "It is rare, so its slots come from its label.";
  const mentions = `${count(total)} ${total === 1 ? "mention" : "mentions"}`;
  return [
    el("p", {}, "G", el("sup", {}, "k"), `, from ${mentions} in training. ${use}`),
    el("div.rows", {}, el("table", {}, el("tbody", {}, rows))),
    open,
  ];
}
