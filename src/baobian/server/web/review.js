// Step 4: labelling rows, with one key for each.

const { $, settings, memory, state, say, percent, labelName, element, handler, run } = window.baobian;

const KEYED_LABELS = 9;
let rows = [];
let labels = {}; // by row
let position = 0;

state.steps.review = { isReady: () => Boolean(state.upload?.analysis), enter };

const isLabelled = ({ row }) => row in labels;

function enter() {
  rows = state.upload.analysis.review;
  labels = memory.get("labels") ?? {};
  position = Math.max(0, rows.findIndex((row) => !isLabelled(row)));
  const held = rows.filter((row) => row.held_back).length;
  $("#review-help").textContent = say("review_help", { doubtful: rows.length - held, held });
  $("#labels").replaceChildren(...state.model.labels.map((label, at) => {
    const key = at < KEYED_LABELS ? [element("kbd", {}, at + 1)] : [];
    return element("button", { onclick: () => give(label) }, ...key, labelName(label));
  }));
  draw();
  $("#question").focus({ preventScroll: true });
}

function draw() {
  const { row, text, predicted, confidence, held_back } = rows[position];
  const done = rows.filter(isLabelled);
  $("#position").textContent = say("position", { number: position + 1, count: rows.length });
  $("#tally").textContent = say("tally", { count: done.length });
  $("#labelled").value = done.length / rows.length;
  $("#asked").textContent = text;
  $("#asked").scrollTop = 0;
  // Seeing the old model's answer on a held-back row would tilt the comparison its way.
  $("#guess").textContent = held_back ? say("held_back")
    : predicted === null ? say("unknown")
    : say("guess", { label: labelName(predicted), confidence: percent(confidence) });
  [...$("#labels").children].forEach((button, at) => {
    button.ariaPressed = labels[row] === state.model.labels[at];
  });
  const isShort = (some) => shortfall(some) > 0;
  $("#retrain").disabled = isShort(done);
  $("#enough").textContent = isShort(rows) ? say("too_few_rows")
    : isShort(done) ? say("label_more", { count: shortfall(done) })
    : say(done.length < rows.length ? "enough" : "all_labelled");
}

function shortfall(some) {
  const held = some.filter((row) => row.held_back).length;
  const lacking = [settings.fewestHeldBack - held, settings.fewestToTrainOn - (some.length - held)];
  return lacking.reduce((sum, count) => sum + Math.max(0, count), 0);
}

function move(steps) {
  position = Math.min(Math.max(position + steps, 0), rows.length - 1);
  draw();
}

function give(label) {
  const isLast = position === rows.length - 1;
  labels[rows[position].row] = label;
  memory.set("labels", labels);
  move(1);
  if (isLast) $("#retrain").focus();
}

function clear() {
  delete labels[rows[position].row];
  memory.set("labels", labels);
  draw();
}

const actions = { ArrowLeft: () => move(-1), ArrowRight: () => move(1), Delete: clear, Backspace: clear };
$("#back").onclick = actions.ArrowLeft;
$("#skip").onclick = actions.ArrowRight;
$("#clear").onclick = clear;

document.addEventListener("keydown", (event) => {
  if ($("#review").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  const label = state.model.labels[Number(event.key) - 1];
  const action = label === undefined ? actions[event.key] : () => event.repeat || give(label);
  if (!action) return;
  event.preventDefault();
  action();
});

$("#retrain").onclick = handler(() => {
  const given = rows.filter(isLabelled).map(({ row }) => ({ row, label: labels[row] }));
  return run("retraining", { labels: given });
});
