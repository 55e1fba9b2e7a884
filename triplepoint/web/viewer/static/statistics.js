// The tables of `triplepoint inspect`, as charts.

import { corpus, link } from "./api.js";
import { bar, count, el } from "../shared/dom.js";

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
    { "data-table": table.name, "data-chart": table.chart, "data-wide": table.columns.length > 4 },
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
    const href = link({
      view: null,
      entity: null,
      n: null,
      q: null,
      split: null,
      class: cell.text,
    });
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

/** Round percentages from the first at or above `top` down to zero. */
function ticks(top) {
  const step = [1, 2, 5, 10, 20, 25].find((size) => top * 100 <= size * 4) ?? 25;
  const last = Math.ceil((top * 100) / step - 1e-9);
  return Array.from({ length: last + 1 }, (_, i) => (last - i) * step);
}

function columnChart({ columns, rows }) {
  const marks = ticks(largest(rows));
  const scale = marks[0] / 100;
  const dense = rows.length > 8;
  const group = (row, position) => {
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
      el("span.tick", {}, position % Math.ceil(rows.length / 10) === 0 && row[0].text),
    );
  };
  const key =
    columns.some(isPaper) &&
    el("p.key", {}, el("span", {}, "Here"), el("span", { "data-paper": true }, "Paper"));
  return [
    key,
    el(
      "div.plot",
      {},
      el(
        "ol.y-axis",
        { "aria-hidden": true },
        marks.map((mark) => el("li", {}, el("span", {}, `${mark}%`))),
      ),
      el("ol.chart", { "data-dense": dense }, rows.map(group)),
    ),
    el("p.axis", {}, columns[0]),
  ];
}
