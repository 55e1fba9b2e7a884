// The three kinds of question. Each changes `question.answer` in place, and then calls `changed`.

import { el } from "../shared/dom.js";

const textView = (text) => text || el("i", {}, "(no text)");

const factView = ([, predicate, object]) =>
  el("span.fact", {}, el("span.predicate", {}, predicate), " ", el("b", {}, object));

/** The facts' rows, with a heading wherever the subject changes. */
const bySubject = (facts, rows) =>
  facts.flatMap(([subject], i) => [
    subject !== facts[i - 1]?.[0] && el("h3", {}, subject),
    rows[i],
  ]);

/** Texts that are chosen in order. An answer holds each text's rank. */
export function ranking({ texts, answer }, changed) {
  const show = () =>
    buttons.forEach((button, i) => {
      button.ariaPressed = answer[i] !== null;
      button.firstChild.textContent = answer[i] ?? "";
    });
  const choose = (i) => {
    const rank = answer[i];
    if (rank === null) answer[i] = answer.filter(Boolean).length + 1;
    else answer.forEach((other, j) => other >= rank && (answer[j] = null));
    show();
    changed();
  };
  const buttons = texts.map((text, i) =>
    el(
      "button.ranked",
      { onclick: () => choose(i) },
      el("span.rank"),
      el("span", {}, textView(text)),
    ),
  );
  show();
  return buttons;
}

/** A text, and a choice of two for each fact. */
export function verdicts({ texts, facts, answer }, changed, { choices, rest }, position) {
  const set = (values) => {
    Object.assign(answer, values);
    rows.forEach((row, i) => answer[i] !== null && (radios(row)[answer[i]].checked = true));
    changed();
  };
  const choice = (i) => (label, value) => {
    const state = { name: `${position}-${i}`, value, checked: answer[i] === value };
    const input = el("input", { type: "radio", ...state, onchange: () => set({ [i]: value }) });
    return el("label", {}, input, el("span", {}, label));
  };
  const onkeydown = (i) => (event) => {
    const value = ["n", "y"].indexOf(event.key.toLowerCase());
    if (value < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    set({ [i]: value });
    const all = [...document.querySelectorAll(".verdict, #send")];
    const next = all[all.indexOf(rows[i]) + 1];
    (next.querySelector(":checked") ?? radios(next)[0] ?? next).focus();
  };
  const rows = facts.map((fact, i) =>
    el(
      "div.verdict",
      { role: "radiogroup", "aria-label": fact.join(", "), onkeydown: onkeydown(i) },
      factView(fact),
      el("span.choices", {}, choices.map(choice(i))),
    ),
  );
  const onclick = () => set(answer.map((value) => value ?? 0));
  return [
    el("p.text", {}, textView(texts[0])),
    bySubject(facts, rows),
    el("button.rest", { onclick }, rest),
  ];
}

const radios = (row) => row.querySelectorAll("input");

/** A text whose words can be marked, by a tap, a drag or the keyboard, above its facts. */
export function marking({ words, facts, answer }, changed) {
  const show = () => {
    buttons.forEach((button, i) => (button.ariaPressed = answer[i] === 1));
    none.checked = answer.every((value) => value === 0);
  };
  const fill = (value) => {
    answer.forEach((old, i) => (answer[i] = value(old, i)));
    show();
    changed();
  };
  const mark = (from, to, value) => {
    const [first, last] = [Math.min(from, to), Math.max(from, to)];
    const marks = answer.map((old, i) => (first <= i && i <= last ? value : (old ?? 0)));
    // With its last mark taken back, the question is unanswered again.
    fill((_, i) => (marks.includes(1) ? marks[i] : null));
  };
  let drag = null;
  const word = (text, i) =>
    el(
      "span.word",
      {
        role: "button",
        tabindex: i ? -1 : 0,
        onclick: () => mark(i, i, answer[i] ? 0 : 1),
        onpointerdown: () => (drag = { from: i, value: answer[i] ? 0 : 1 }),
        onpointerenter: ({ buttons }) =>
          buttons && drag ? mark(drag.from, i, drag.value) : (drag = null),
        onfocus: () => buttons.forEach((button, j) => (button.tabIndex = i === j ? 0 : -1)),
        onkeydown: (event) => {
          const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
          if (step && event.shiftKey) mark(i, i + step, 1);
          if (step) buttons[i + step]?.focus();
          else if (event.key === " " || event.key === "Enter") event.target.click();
          else return;
          event.preventDefault();
        },
      },
      text,
    );
  const buttons = words.map(word);
  const onchange = ({ target }) => fill(() => (target.checked ? 0 : null));
  const none = el("input", { type: "checkbox", onchange });
  show();
  return [
    el(
      "p.text",
      {},
      buttons.flatMap((button) => [button, " "]),
    ),
    el("div.facts", {}, bySubject(facts, facts.map(factView))),
    el("label.none", {}, none, "The facts support every word"),
  ];
}
