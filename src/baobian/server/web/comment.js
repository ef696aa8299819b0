// Trying one comment: its label, and the words that decided it.

const { $, state, say, percent, labelName, element, handler, ask } = window.baobian;

// Cuts a text into runs, each with its `side`: 1 for the label, -1 against, or 0.
function runsOf(text, phrases) {
  const points = [...text]; // the server counts code points, where a string here counts an emoji twice
  const runs = [];
  let at = 0;
  for (const { start, end, weight } of phrases.toSorted((one, other) => one.start - other.start)) {
    runs.push({ side: 0, text: points.slice(at, start).join(""), weight: 0 });
    runs.push({ side: Math.sign(weight), text: points.slice(start, end).join(""), weight: Math.abs(weight) });
    at = end;
  }
  return [...runs, { side: 0, text: points.slice(at).join(""), weight: 0 }];
}

function marked({ side, text }) {
  return side ? element("mark", { className: side > 0 ? "for" : "against" }, text) : text;
}

function reason(label, runs) {
  const ranked = runs.toSorted((one, other) => other.weight - one.weight);
  const [because, despite] = [1, -1].map((side) => ranked.find((run) => run.side === side)?.text);
  return say(!because ? "no_reason" : despite ? "despite" : "because", { label, because, despite });
}

function showAnswer(text, { predicted, confidence, status, phrases, filled }) {
  const isAnswered = predicted !== null;
  $("#answer").hidden = false;
  const names = [predicted].flat().map(labelName).join(say("comma")); // a tagger gives a list
  $("#why").hidden = !isAnswered || !names;
  $("#predicted").textContent = isAnswered ? names || say("none_fits") : say("no_label");
  $("#predicted").className = isAnswered && predicted === state.model.complaint ? "bad" : "";
  $("#sureness").textContent = say(status, { confidence: percent(confidence) });
  const runs = runsOf(text, phrases);
  $("#evidence").replaceChildren(...runs.map(marked));
  $("#reason").textContent = reason(names, runs);
  const guesses = Object.entries(filled).map(([name, value]) => `${name} = ${value}`);
  $("#filled").textContent = guesses.length ? say("filled", { values: guesses.join(say("comma")) }) : "";
}

$("#try").onsubmit = handler(async () => {
  const text = $("#comment").value;
  const side = [Object.fromEntries(new FormData($("#try")))];
  const question = { text, side, explain: true };
  showAnswer(text, (await ask("POST", "v1/classify", question)).results[0]);
  $("#answer").scrollIntoView({ block: "nearest" });
});

$("#comment").onkeydown = (event) => {
  // While an input method is composing, Enter picks a candidate. Safari tells only by the key code.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  $("#try").requestSubmit();
};
