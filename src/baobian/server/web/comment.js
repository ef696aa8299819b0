// Trying one comment: its label, evidence and rule.

const { $, settings, state, say, percent, labelName, element, handler, ask } = window.baobian;

// The server counts code points, where a string here counts an emoji twice.
function highlighted(text, phrases) {
  const characters = [...text];
  const between = (start, end) => characters.slice(start, end).join("");
  const pieces = [];
  let done = 0;
  for (const { start, end, weight } of [...phrases].sort((one, other) => one.start - other.start)) {
    const className = weight > 0 ? "for" : "against";
    pieces.push(between(done, start), element("mark", { className }, between(start, end)));
    done = end;
  }
  return [...pieces, between(done)];
}

// A rule quotes the model's own labels, which the rest of the page translates.
const translated = (condition) =>
  condition.replace(/(?<=“)(negative|positive)(?=”)/g, (label) => labelName(label));

function showAnswer(text, { predicted, confidence, status, phrases, filled, rule }) {
  const isAnswered = predicted !== null;
  $("#answer").hidden = false;
  $("#why").hidden = !isAnswered;
  $("#predicted").textContent = isAnswered ? labelName(predicted) : say("no_label");
  $("#predicted").className = isAnswered && predicted === state.model.complaint ? "bad" : "";
  $("#sureness").textContent = say(status, { confidence: percent(confidence) });
  $("#evidence").replaceChildren(...highlighted(text, phrases));
  const guesses = Object.entries(filled).map(([name, value]) => `${name} = ${value}`);
  $("#filled").textContent = guesses.length ? say("filled", { values: guesses.join(say("comma")) }) : "";
  $("#rule").textContent = !rule ? "" : say(rule.conditions.length ? "rule" : "only_rule", {
    conditions: rule.conditions.map(translated).join(say("and")),
    label: labelName(rule.label),
    count: Math.round(rule.support),
    accuracy: percent(rule.accuracy),
  });
}

$("#try").onsubmit = handler(async () => {
  const text = $("#comment").value;
  const side = [Object.fromEntries(new FormData($("#try")))];
  const question = { text, side, explain: true, lang: settings.lang };
  showAnswer(text, (await ask("POST", "v1/classify", question)).results[0]);
  $("#answer").scrollIntoView({ block: "nearest" });
});

$("#comment").onkeydown = (event) => {
  // While an input method is composing, Enter picks a candidate. Safari tells only by the key code.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  $("#try").requestSubmit();
};
