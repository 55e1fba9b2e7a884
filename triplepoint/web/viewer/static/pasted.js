// The page where a user pastes triples, ticks the facts to say, and reads the run's text.

import { el } from "../shared/dom.js";
import { request } from "../shared/request.js";
import { corpus } from "./api.js";
import { verdictView } from "./check.js";
import { markSaid, palette, phraseView } from "./phrases.js";

const PAUSE_MS = 400;
const SAMPLES = {
  Lines: `Mira Thorn | birth date | 1942-02-16
Mira Thorn | birth place | Ashmoor
Mira Thorn | occupation | novelist
Mira Thorn | notable work | The Salt Road
Mira Thorn | spouse | Ivo Marsh`,
  Turtle: `@prefix : <http://example.org/> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

:Ashmoor a dbo:Village ;
    dbo:country :Veloria ;
    dbo:isPartOf :Zorevia_Province ;
    dbo:populationTotal 1379 ;
    dbo:foundingYear "1782"^^xsd:gYear .`,
};

export function pastedView() {
  let [asked, timer, entity, only] = [0, null, null, null];
  const result = el("div.result");
  const problem = el("p.problem", { role: "alert" });

  async function write() {
    const turn = ++asked;
    result.ariaBusy = true;
    const answer = await request("api/pasted", "POST", { text: box.value, entity, only }).catch(
      (error) => ({ error: error.message }),
    );
    if (turn !== asked) return;
    result.ariaBusy = false;
    result.inert = Boolean(answer.error);
    problem.textContent = answer.error ?? "";
    if (answer.error) return;
    const focused = result.contains(document.activeElement) && document.activeElement.id;
    entity = answer.entity;
    result.replaceChildren(...resultView(answer, only, choose));
    if (focused) document.getElementById(focused)?.focus();
  }
  const choose = (changes) => {
    ({ entity, only } = { entity, ...changes });
    write();
  };
  const edited = (pause) => {
    clearTimeout(timer);
    sessionStorage.pasted = box.value;
    // The ticks on show number the old facts.
    [only, result.inert] = [null, true];
    asked++;
    timer = setTimeout(write, pause);
  };

  const attributes = { id: "pasted", spellcheck: "false", wrap: "off" };
  const box = el("textarea", { ...attributes, oninput: () => edited(PAUSE_MS) });
  box.value = sessionStorage.pasted ?? SAMPLES.Turtle;
  const sample = (name) => {
    const onclick = () => {
      // Unlike setting the value, this leaves the user's own text one Undo away.
      box.select();
      document.execCommand("insertText", false, SAMPLES[name]);
    };
    return el("button", { onclick }, name);
  };
  write();
  return el(
    "div.pasted",
    {},
    el(
      "section.editor",
      {},
      el(
        "header",
        {},
        el("h1", {}, el("label", { for: "pasted" }, "Your triples")),
        el("span", {}, "Samples:"),
        Object.keys(SAMPLES).map(sample),
      ),
      box,
      problem,
      el(
        "p.note",
        {},
        "Turtle, N-Triples, JSON-LD, RDF/XML, or a line for each fact: subject | predicate | object.",
      ),
    ),
    el("article", {}, result),
  );
}

function resultView(answer, only, choose) {
  const { entities, entity, facts, classes, phrases, said, unused } = answer;
  const hue = palette();
  const words = phrases.map((phrase) => phraseView(phrase, hue));
  const ticked = () => rows.flatMap((row, i) => (row.querySelector(":checked") ? [i + 1] : []));
  const rows = facts.map((fact, i) => {
    const checked = (only ?? said).includes(i + 1);
    const box = el("input", {
      type: "checkbox",
      id: `fact-${i + 1}`,
      checked,
      onchange: () => choose({ only: ticked() }),
    });
    return factView(fact, i + 1, box, checked && !said.includes(i + 1));
  });
  markSaid(rows, answer, hue);
  const onchange = ({ target }) => choose({ entity: target.value, only: null });
  const options = entities.map(([iri, label]) =>
    el("option", { value: iri, selected: iri === entity }, label),
  );
  const button = (id, text, numbers) =>
    el("button", { id, onclick: () => choose({ only: numbers }) }, text);
  return [
    el(
      "section.summaries",
      {},
      el(
        "div.summary",
        { id: "written" },
        el(
          "h2",
          {},
          "Written by ",
          el("code", {}, corpus.system ?? "plain"),
          entities.length > 1 &&
            el("select", { id: "entity", "aria-label": "Entity", onchange }, options),
        ),
        el("p", {}, phrases.length ? words : el("span.waiting", {}, "Tick a fact to say.")),
        verdictView(
          phrases.map((phrase) => phrase.text).join(""),
          [...facts, ...classes],
          facts.length,
        ),
      ),
      el(
        "footer",
        {},
        el("p.legend", {}, "Point at a phrase to see its triple."),
        el("p", { id: "reading" }),
      ),
    ),
    el(
      "section.triples.ticks",
      {},
      el(
        "header",
        {},
        el(
          "h2",
          {},
          "Facts to say",
          el("span.tally", {}, `${said.length} of ${facts.length} said`),
        ),
        button(
          "all",
          "All",
          facts.map((_, i) => i + 1),
        ),
        button("none", "None", []),
        button("auto", "Auto", null),
      ),
      el("ol", {}, rows),
    ),
    ...new Set(unused.map(([name, reason]) => `Left out “${name}”: ${reason}.`)),
  ].map((part) => (typeof part === "string" ? el("p.note", {}, part) : part));
}

function factView([subject, predicate, object], number, box, isUnsaid) {
  return el(
    "li.triple",
    { "data-triple": number, "data-terms": `${subject} · ${predicate} · ${object}` },
    el("span.number", {}, number),
    el(
      "label.terms",
      {},
      box,
      el(
        "span",
        {},
        el("span.self", {}, subject),
        " ",
        el("span.predicate", {}, predicate),
        " ",
        el("b", {}, object),
      ),
    ),
    isUnsaid && el("span.tag", {}, "not said"),
  );
}
