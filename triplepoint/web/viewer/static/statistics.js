// The tables of `triplepoint inspect`, as charts.

import { corpus, link } from "./api.js";
import { bar, count, el } from "./dom.js";

const isPaper = (column) => column.startsWith("Paper");
const largest = (rows) => Math.max(...rows.flat().map((cell) => (cell.bar ? cell.value : 0))) || 1;

export function statisticsView(tables) {
  const { splits, q, e_min, e_max, statistics } = corpus.manifest;
  const headlines = [
    [count(Object.values(splits).reduce((sum, rows) => sum + rows, 0)), "examples"],
    [q, "slots per triple (Q)"],
    [`${e_min}–${e_max}`, "triples per example"],
    [statistics.copied_mean.toFixed(2), "slots copied per summary"],
  ];
  return el(
    "div.statistics",
    {},
    el(
      "div.headlines",
      {},
      headlines.map(([value, label]) => el("p", {}, el("b", {}, value), label)),
    ),
    el("div.cards", {}, tables.map(card)),
  );
}

function card(table) {
  return el(
    "section.card",
    { "data-table": table.name, "data-chart": table.chart },
    el("h2", {}, table.title),
    table.chart === "columns" ? columnChart(table) : el("div.rows", {}, barTable(table)),
    table.note && el("p.note", {}, table.note),
  );
}

function barTable({ name, columns, rows }) {
  const scale = largest(rows);
  const attributes = (i) => ({
    "data-paper": isPaper(columns[i]),
    "data-words": rows.some((row) => typeof row[i].value === "string"),
  });
  const content = (cell, i) => {
    if (cell.bar) return el("span.measure", {}, bar(cell.value / scale), el("span", {}, cell.text));
    const filter = name === "classes" && i === 0;
    const href = link({ view: null, entity: null, n: null, q: null, class: cell.text });
    return filter ? el("a", { href }, cell.text) : cell.text;
  };
  return el(
    "table",
    {},
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        columns.map((column, i) => el("th", attributes(i), column)),
      ),
    ),
    el(
      "tbody",
      {},
      rows.map((row) =>
        el(
          "tr",
          { "data-loss": row[0].text.startsWith("Dropped:") },
          row.map((cell, i) => el("td", attributes(i), content(cell, i))),
        ),
      ),
    ),
  );
}

function columnChart({ columns, rows }) {
  const scale = largest(rows);
  const dense = rows.length > 8;
  const group = (row) => {
    const title = row
      .map((cell, i) => cell.text && `${columns[i]}: ${cell.text}`)
      .filter(Boolean)
      .join(", ");
    const bars = row.map(
      (cell, i) =>
        cell.bar &&
        el(
          "span.column",
          { "--fill": cell.value / scale, "data-paper": isPaper(columns[i]) },
          el("span", {}, cell.text),
        ),
    );
    return el(
      "li",
      { title, "aria-label": title },
      el("span.group", {}, bars),
      el("span.tick", {}, row[0].text),
    );
  };
  const key =
    columns.some(isPaper) &&
    el("p.key", {}, el("span", {}, "Here"), el("span", { "data-paper": true }, "Paper"));
  return [
    key,
    el("ol.chart", { "data-dense": dense }, rows.map(group)),
    el("p.axis", {}, columns[0]),
  ];
}
