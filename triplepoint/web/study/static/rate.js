// A rater's page: the list of tasks, and one task's page of questions.

import { bar, byId, count, el, notice } from "../shared/dom.js";
import { request, Unreachable } from "../shared/request.js";
import { marking, ranking, verdicts } from "./questions.js";
import { TASKS } from "./tasks.js";

const KINDS = {
  fluency: ranking,
  coverage: verdicts,
  contradiction: verdicts,
  unsupported: marking,
};
const RETRY_MS = 2000;

const ask = (route, ...rest) => request(`${location.pathname}/${route}`, ...rest);
const tell = (text) => (byId("status").textContent = text);
let drawings = 0;
let unsaved = 0;

async function draw(message = "") {
  const [drawing, task] = [++drawings, location.hash.slice(1)];
  const asked = Object.hasOwn(TASKS, task) ? ask(`tasks/${task}`, "POST") : ask("tasks");
  const view = await asked.then(
    (state) => stateView(state, task),
    (error) => notice("Something went wrong", error.message),
  );
  if (drawing !== drawings) return;
  byId("main").replaceChildren(view);
  for (const text of document.querySelectorAll(".text")) {
    text.classList.toggle("short", text.offsetHeight < innerHeight * 0.3);
  }
  tell(message);
  scrollTo(0, 0);
  const first = document.querySelector(".feedback") ?? document.querySelector("h1");
  first?.focus();
}

function stateView(state, task) {
  if (state.excluded) {
    const why = "A check question was missed three times, so this link has no more tasks.";
    return notice("Thank you for your time", why);
  }
  return state.page ? pageView(state, task) : tasksView(state.tasks);
}

function progressView({ done, left }) {
  const text = left ? `${count(done)} answered, ${count(left)} to go` : `${count(done)} answered`;
  return el("span.progress", {}, bar(left ? done / (done + left) : 1), el("span", {}, text));
}

function tasksView(tasks) {
  const isOver = tasks.every((task) => !task.left);
  const card = (task) => {
    const { title, ask: question } = TASKS[task.name];
    const action = task.left ? (task.done ? "Go on →" : "Start →") : "Done ✓";
    return el(
      task.left ? "a.card.task" : "div.card.task",
      { href: task.left > 0 && `#${task.name}` },
      el("h2", {}, title, el("span", {}, action)),
      el("p", {}, question),
      progressView(task),
    );
  };
  const intro = isOver
    ? "No question is waiting for you. Your answers are saved, and you can close this page."
    : "You will judge short texts, five questions to a page. One on each page checks your " +
      "attention. Your answers are saved as you go, so you can stop and come back with this link.";
  return el(
    "div",
    {},
    el("h1", { tabindex: -1 }, isOver ? "All done. Thank you!" : "Thank you for helping"),
    el("p.intro", {}, intro),
    tasks.map(card),
  );
}

function pageView({ page, tasks }, task) {
  const { ask: question, how, keys } = TASKS[task];
  const cards = page.questions.map((_, position) => questionView(page, position, task));
  const problem = el("p.problem", { role: "alert" });
  const send = async ({ detail, currentTarget: button }) => {
    if (detail > 1) return; // the second half of a double click
    const open = cards.filter((card) => card.dataset.answered !== "true");
    open.forEach((card) => card.classList.add("missing"));
    if (open.length) {
      problem.textContent = `Question ${cards.indexOf(open[0]) + 1} is not fully answered yet.`;
      return open[0].focus();
    }
    button.disabled = true;
    const answers = page.questions.map((each) => each.answer);
    await ask(`pages/${page.id}`, "POST", answers).then(
      ({ outcome }) =>
        draw({ accepted: "Page sent", closed: "That page was already sent" }[outcome]),
      (error) => (problem.textContent = error.message),
    );
    button.disabled = false;
  };
  return el(
    "div",
    { "data-page": page.id },
    el(
      "p.crumbs",
      {},
      el("a", { href: "#" }, "← All tasks"),
      progressView(tasks.find((t) => t.name === task)),
    ),
    el("h1", { tabindex: -1 }, question),
    el("p.intro", {}, how),
    el(
      "p.keys",
      {},
      keys.map(([key, does]) => el("span", {}, el("kbd", {}, key), ` ${does}`)),
    ),
    cards,
    el(
      "footer",
      {},
      problem,
      el("button.primary", { id: "send", onclick: send }, "Send this page"),
    ),
  );
}

function questionView(page, position, task) {
  const question = page.questions[position];
  const showState = () => (card.dataset.answered = !question.answer.includes(null));
  const changed = () => {
    showState();
    // Counting by the clock lets the latest click win, whichever tab it was made in.
    question.revision = Math.max(question.revision + 1, Date.now());
    save(`pages/${page.id}/${position}/${question.revision}`, question.answer);
  };
  const { position: failed, hint, tries } = page.feedback ?? {};
  const left = tries === 1 ? "This is your last try." : `You have ${tries} more tries.`;
  const card = el(
    "section.card.question",
    { tabindex: -1 },
    el("h2", {}, `Question ${position + 1} of ${page.questions.length}`),
    failed === position &&
      el(
        "p.feedback",
        { role: "alert", tabindex: -1 },
        el("b", {}, "This is a check question, and the answer is not right yet. "),
        `${hint} ${left}`,
      ),
    KINDS[task](question, changed, TASKS[task], position),
  );
  showState();
  return card;
}

/** Sends a partial answer at once, and again until the server has it. */
async function save(route, answer) {
  unsaved++;
  try {
    await ask(route, "PUT", answer, { keepalive: true });
    if (unsaved === 1) tell("Saved");
  } catch (error) {
    const retry = error instanceof Unreachable;
    tell(retry ? "Not saved yet. Keep this page open." : error.message);
    if (retry)
      await new Promise((wake) => setTimeout(wake, RETRY_MS)).then(() => save(route, answer));
    if (retry && unsaved === 1) tell("Saved");
  }
  unsaved--;
}

addEventListener("hashchange", () => draw());
draw();
