// What raters are told about each task.

export const TASKS = {
  fluency: {
    title: "Fluency",
    ask: "Which text reads best?",
    how:
      "Choose the texts in order, from the most fluent to the least. Judge only grammar and " +
      "coherence, not whether a text is true or complete. Choose a text again to take it back.",
    keys: [
      ["Tab", "next text"],
      ["Space", "choose it"],
    ],
  },
  coverage: {
    title: "Coverage",
    ask: "Which facts does the text tell you?",
    how:
      "A fact is present if the text states it or clearly implies it, in any words. " +
      "Otherwise it is absent.",
    choices: ["Absent", "Present"],
    rest: "The rest are absent",
    keys: [
      ["y", "present"],
      ["n", "absent"],
      ["Tab", "next fact"],
    ],
  },
  contradiction: {
    title: "Contradiction",
    ask: "Which facts does the text contradict?",
    how:
      "A fact is contradicted if it and the text cannot both be true. " +
      "A fact that the text merely leaves out is not contradicted.",
    choices: ["Not contradicted", "Contradicted"],
    rest: "The rest are not contradicted",
    keys: [
      ["y", "contradicted"],
      ["n", "not contradicted"],
      ["Tab", "next fact"],
    ],
  },
  unsupported: {
    title: "Unsupported words",
    ask: "Which words do the facts not support?",
    how:
      "Mark the words that claim something you could not tell from the facts, even if it is " +
      "likely or you know it to be true. Choose a word again to unmark it.",
    keys: [
      ["← →", "move"],
      ["Space", "mark"],
      ["Shift →", "mark onwards"],
    ],
  },
};
