// The fact checker's verdict under a text. It starts on request, since its model is a download.

import { el, percent } from "../shared/dom.js";
import { request } from "../shared/request.js";
import { corpus } from "./api.js";

const PAUSE_MS = 250;
let isOn = false;

/** `facts` begin with the `count` triples on show. Those after them give the entities' classes. */
export function verdictView(text, facts, count) {
  if (!corpus.checks || !text) return "";
  const line = el("div.verdict", { role: "status" });
  const check = async () => {
    line.replaceChildren("Checking…");
    // The pause lets someone page past a text without having it checked.
    await new Promise((wake) => setTimeout(wake, PAUSE_MS));
    if (!line.isConnected) return;
    const parts = await request("api/check", "POST", { text, facts }).then(
      (judgement) => inWords(judgement, count),
      (error) => [error.message],
    );
    line.replaceChildren(...parts);
  };
  const onclick = () => {
    isOn = true;
    document.getElementById("main").focus();
    document.querySelectorAll(".verdict").forEach((each) => each.dispatchEvent(new Event("check")));
  };
  line.addEventListener("check", check);
  if (isOn) check();
  else line.append(el("button", { onclick }, "Check the facts"));
  return line;
}

function inWords({ triples, support, unsupported }, count) {
  const said = triples.slice(0, count).flatMap((verdict, i) => (verdict.said ? [i + 1] : []));
  const says = said.length ? `triple${said.length > 1 ? "s" : ""} ${said.join(", ")}` : "no triple";
  return [
    el("b", {}, "Checker: "),
    `says ${says} · support ${percent(support)} · `,
    unsupported.length ? "doubts" : "doubts no words",
    ...unsupported.flatMap((span) => [" ", el("mark", {}, span.text)]),
  ];
}
