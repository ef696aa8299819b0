// The old and the new model on the held-back rows.

const { $, say, percent, isSame, labelName, element, tell, state, trainingLabels, steps } = window.baobian;

steps.result = { isReady: () => Boolean(state.upload?.retraining && state.upload.analysis), draw };

// Neutral, where the model has no such class: it then stands for anything but a complaint.
const isExtra = (label) => !state.model.labels.includes(label);

function draw() {
  const result = state.upload.retraining;
  tell("#relabelled", !isSame(result.labels, trainingLabels()) && say("relabelled"));
  $("[data-update=original]").hidden = !state.upload.analysis.retrained;
  const hasNeutral = result.labels.some(({ label }) => isExtra(label));
  $("#basis").textContent = say("basis", result) + (hasNeutral ? say("neutral_means") : "");
  for (const when of ["before", "after"]) {
    const { right, low, high } = result[when];
    const shares = { share: percent(right / result.held_back), low: percent(low), high: percent(high) };
    $(`#${when} b`).textContent = say("right", { right });
    $(`#${when} small`).textContent = say("accuracy", { ...shares, count: result.held_back });
  }
  $("#verdict").textContent = say(result.verdict, result);
  $("#changed").hidden = !result.changed.length;
  $("#changed tbody").replaceChildren(...result.changed.map(changedRow));
}

function changedRow({ text, label, before, after }) {
  const marked = (answer) => (isExtra(label) ? answer !== state.model.complaint : answer === label)
    ? element("td", { className: "good" }, `✓ ${labelName(answer)}`)
    : element("td", { className: "bad" }, `✗ ${labelName(answer)}`);
  const plain = [text, labelName(label)].map((cell) => element("td", {}, cell));
  return element("tr", {}, ...plain, marked(before), marked(after));
}
