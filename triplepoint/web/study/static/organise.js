// The organiser's page: the raters' links, and the results so far.

import { bar, byId, count, el, notice } from "../shared/dom.js";
import { request } from "../shared/request.js";

const REFRESH_MS = 10_000;
const ask = (route, ...rest) => request(`${location.pathname}/${route}`, ...rest);
let shown = null;

async function draw() {
  const state = await ask("state").catch((error) => ({ error: error.message }));
  if (JSON.stringify(state) === shown) return;
  shown = JSON.stringify(state);
  const advice = " After a restart, `triplepoint study serve` prints a new link to this page.";
  const cards = state.error
    ? [notice("Nothing to show", state.error + advice)]
    : [...state.tables.map(tableView), ratersView(state.raters)];
  byId("main").replaceChildren(...cards);
}

function tableView({ title, columns, rows, note }) {
  const cell = (each) =>
    el("td", {}, each.bar ? el("span.progress", {}, bar(each.value), each.text) : each.text);
  const head = el(
    "tr",
    {},
    columns.map((name) => el("th", {}, name)),
  );
  const body = rows.map((row) => el("tr", {}, row.map(cell)));
  return el(
    "section.card",
    {},
    el("h2", {}, title),
    el("div.rows", {}, el("table", {}, el("thead", {}, head), el("tbody", {}, body))),
    note && el("p.note", {}, note),
  );
}

function ratersView(raters) {
  const row = ({ name, token, excluded, answers }) => {
    const href = new URL(`../rate/${token}`, location.href).href;
    const link = el("input", { value: href, readonly: true, "aria-label": `Link of ${name}` });
    const onclick = async ({ target }) => {
      link.select();
      // Browsers offer the clipboard only on loopback or over HTTPS. Elsewhere it stays selected.
      await navigator.clipboard?.writeText(href).then(() => (target.textContent = "Copied"));
    };
    const state = excluded ? "excluded" : `${count(answers)} answers`;
    return el(
      "li",
      {},
      el("b", {}, name),
      el("span", {}, state),
      link,
      el("button", { onclick }, "Copy"),
    );
  };
  const onclick = () => ask("raters", "POST").then(draw, draw);
  return el(
    "section.card",
    {},
    el("h2", {}, "Raters' links"),
    el("ol.raters", {}, raters.map(row)),
    el("p.note", {}, "Send each link to one person. With more raters, each has less to do."),
    el("button.rest", { onclick }, "Add a rater"),
  );
}

setInterval(() => document.hidden || draw(), REFRESH_MS);
draw();
