// All that the page knows, and what follows from it. The step that is showing is in the address.

const { settings, isSame } = window.baobian;

const state = {
  model: null, // the server's description of it, and the `choices` of label to offer
  upload: null, // the server's latest word on it
  isBusy: false,
  // Kept in the tab. `incoming` is the id of a file that will replace `upload` once it is read,
  // and `earlier` the id and name of one that keeps its results until `upload` has been analysed.
  tab: JSON.parse(sessionStorage.getItem("baobian")) ?? { token: null, upload: null, incoming: null, earlier: null },
  // What the analyst has done to the comments that were analysed. See `workOn`.
  work: null,
};

function remember(changes) {
  sessionStorage.setItem("baobian", JSON.stringify(Object.assign(state.tab, changes)));
}

function hold(upload) {
  state.upload = upload;
  state.work = upload?.analysis ? workOn(upload.analysis.request.text) : null;
  remember({ upload: upload?.id ?? null });
}

// The browser keeps work under the digest of its column of comments. So it outlives the upload,
// comes back with the same comments, and can land on no others.
function keyOf(name) {
  return `baobian ${state.upload.preview.columns.find((column) => column.name === name).digest}`;
}

const savedWork = (name) => JSON.parse(localStorage.getItem(keyOf(name)));
const columnNames = () => state.upload.preview?.columns.map((column) => column.name) ?? [];
const forgetWork = () => columnNames().forEach((name) => localStorage.removeItem(keyOf(name)));

// The columns of text are a title, the comment and a follow-up, of which two are optional.
function textParts(text) {
  const isTitled = text.length > 2 || (text.length > 1 && text[0] === state.upload.preview.title);
  return isTitled ? text : ["", ...text];
}

function workOn(text) {
  return text.map(savedWork).find(Boolean) ?? {
    key: keyOf(textParts(text)[1]),
    choices: null, // of columns
    labels: {}, // by row
    sample: [], // rows, in the order drawn
    positions: { review: 0, sample: 0 },
    codebook: null, // its rows, once one has been imported or edited
  };
}

function changeWork(change) {
  const { request, sample } = state.upload.analysis;
  state.work = workOn(request.text); // another tab may have added to it
  Object.assign(state.work, { choices: choicesIn(request), sample: sample.map(({ row }) => row) });
  change(state.work);
  localStorage.setItem(state.work.key, JSON.stringify(state.work));
}

const choicesIn = ({ text, date, rating, by, since = null, complaint = [] }) => ({ text, date, rating, by, since, complaint });

// The server may have been restarted with a model that has other labels.
function labelsIn({ labels }) {
  const listed = Object.entries(labels).map(([row, label]) => ({ row: Number(row), label }));
  return listed.filter(({ label }) => state.model.choices.includes(label));
}

// Only the sample's first rows are random: a later one may be labelled for being doubtful.
function labelledSample(work, sample = work.sample) {
  const gap = sample.findIndex((row) => !state.model.choices.includes(work.labels[row]));
  return gap < 0 ? sample : sample.slice(0, gap);
}

function trainingLabels() {
  const offered = new Set(state.upload.analysis.review.map(({ row }) => row));
  return labelsIn(state.work).filter(({ row }) => offered.has(row));
}

function analysisRequest(changes = {}) {
  const { request, retrained = false } = state.upload.analysis ?? {};
  const choices = { ...(request && choicesIn(request)), retrained, ...changes };
  const work = workOn(choices.text);
  const book = { codebook: work.codebook ?? [], discover: !work.codebook, topics: storedTopics(work) };
  return { ...book, ...choices, labels: labelsIn(work), sample: labelledSample(work), lang: settings.lang };
}

// Before there were codebooks, the browser kept a topic file, and a new name or null for some issues.
function storedTopics({ codebook, topics = "", corrections = {} }) {
  const lines = Object.entries(corrections).map(([old, name]) => `"${old}" -> ${name ?? "~"}`);
  return codebook ? "" : [topics, ...lines].join("\n").trim();
}

// Keeps the codebook that a job gave, unless the analyst has had no part in it.
function keepCodebook() {
  const { job, analysis, editing } = state.upload;
  const wasGiven = job.step === "analysis" && (analysis.request.codebook.length || analysis.request.topics);
  if (wasGiven || job.step === "editing") changeWork((work) => (work.codebook = (editing ?? analysis).codebook));
}

// Returns what has changed since the report was written.
function reportLacks() {
  const [{ request, outdated, codebook }, wanted] = [state.upload.analysis, analysisRequest()];
  const differs = (key) => !isSame(request[key], wanted[key]);
  const changed = {
    labels: differs("labels"),
    issues: !isSame(codebook, state.work.codebook ?? codebook),
    language: differs("lang"),
    model: outdated,
  };
  return Object.keys(changed).filter((name) => changed[name]);
}

Object.assign(window.baobian, {
  ...{ state, remember, hold, savedWork, columnNames, forgetWork, textParts, changeWork, choicesIn },
  ...{ labelsIn, labelledSample, trainingLabels, analysisRequest, keepCodebook, reportLacks },
});
