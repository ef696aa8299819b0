// Labelling rows with one key for each: the doubtful ones to train on, or a random sample.

const { $, settings, say, percent, labelName, element, state, changeWork } = window.baobian;
const { labelsIn, labelledSample, trainingLabels, steps, currentStep, go, handler, run } = window.baobian;

const KEYED_LABELS = 9;

const isReady = () => Boolean(state.upload?.analysis);
steps.review = steps.sample = { section: "labelling", isReady, draw };

const isSample = () => currentStep() === "sample";
const rows = () => state.upload.analysis[currentStep()];
const sampled = () => labelledSample(state.work, rows().map(({ row }) => row)).length;

// No row of the sample can be passed over, or it would not be fair.
function within(position) {
  return Math.max(0, Math.min(position, rows().length - 1, isSample() ? sampled() : Infinity));
}

const position = () => within(state.work.positions[currentStep()]);

function draw(step) {
  const held = rows().filter((row) => row.held_back).length;
  $("#labelling h2").textContent = say(`${step}_title`);
  $("#labelling-help").textContent = say(`${step}_help`, { doubtful: rows().length - held, held });
  $("#retrain").hidden = isSample();
  $("#apply").className = isSample() ? "primary" : "";
  $("#labels").replaceChildren(...state.model.choices.map((label, at) => {
    const key = at < KEYED_LABELS ? [element("kbd", {}, at + 1)] : [];
    return element("button", { onclick: () => give(label) }, ...key, labelName(label));
  }));
  drawRow();
  $("#question").focus({ preventScroll: true });
}

function drawRow() {
  const [{ row, text, predicted, confidence, held_back }, { labels }] = [rows()[position()], state.work];
  const done = isSample() ? sampled() : rows().filter(({ row }) => row in labels).length;
  $("#position").textContent = say("position", { number: position() + 1, count: rows().length });
  $("#tally").textContent = say("tally", { count: done });
  $("#labelled").value = done / rows().length;
  $("#asked").textContent = text;
  $("#asked").scrollTop = 0;
  // People tend to agree with what they are shown, which would tilt a test the model's way.
  $("#guess").textContent = isSample() ? ""
    : held_back ? say("held_back")
    : predicted === null ? say("unknown")
    : say("guess", { label: labelName(predicted), confidence: percent(confidence) });
  [...$("#labels").children].forEach((button, at) => {
    button.ariaPressed = labels[row] === state.model.choices[at];
  });
  $("#skip").disabled = within(position() + 1) === position();
  $("#apply").disabled = $("[data-download='labels.csv']").disabled = !labelsIn(state.work).length;
  $("#enough").textContent = isSample() ? adviseOnSample(done) : adviseOnTraining(done);
}

function adviseOnSample(done) {
  if (rows().length < settings.fewestToAudit) return say("too_few_to_sample");
  if (done < settings.fewestToAudit) return say("sample_more", { count: settings.fewestToAudit - done });
  return say(done < rows().length ? "sample_enough" : "all_labelled");
}

function adviseOnTraining(done) {
  const usable = new Set(trainingLabels().map(({ row }) => row));
  const count = shortfall(rows().filter(({ row }) => usable.has(row)));
  $("#retrain").disabled = count > 0;
  if (shortfall(rows())) return say("too_few_rows");
  return count ? say("label_more", { count }) : say(done < rows().length ? "enough" : "all_labelled");
}

function shortfall(some) {
  const held = some.filter((row) => row.held_back).length;
  const lacking = [settings.fewestHeldBack - held, settings.fewestToTrainOn - (some.length - held)];
  return lacking.reduce((sum, count) => sum + Math.max(0, count), 0);
}

function move(by) {
  const next = within(position() + by);
  changeWork(({ positions }) => (positions[currentStep()] = next));
  drawRow();
}

function give(label) {
  const at = position();
  changeWork(({ labels, positions }) => {
    labels[rows()[at].row] = label;
    positions[currentStep()] = at;
  });
  move(1);
  if (at === rows().length - 1) $(isSample() ? "#apply" : "#retrain").focus();
}

function clear() {
  const { row } = rows()[position()];
  changeWork(({ labels }) => delete labels[row]);
  drawRow();
}

const actions = { ArrowLeft: () => move(-1), ArrowRight: () => move(1), Delete: clear, Backspace: clear };
$("#back").onclick = actions.ArrowLeft;
$("#skip").onclick = actions.ArrowRight;
$("#clear").onclick = clear;

// An input method reports every key as "Process", so then the key's place has to tell.
function actionOf({ key, code, repeat }) {
  const name = key === "Process" ? code : key.normalize("NFKC");
  const label = state.model.choices[name.match(/^(?:Digit|Numpad)?([1-9])$/)?.[1] - 1];
  return label === undefined ? actions[name] : () => repeat || give(label);
}

document.addEventListener("keydown", (event) => {
  if ($("#labelling").hidden || $("dialog").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});

$("#retrain").onclick = handler(async () => {
  await run("retraining", { labels: trainingLabels() });
  await go("result");
});
