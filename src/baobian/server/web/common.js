// What the page's other scripts share: wording, requests, and the step that is showing.

const $ = (selector) => document.querySelector(selector);
const settings = JSON.parse($("#settings").textContent);
const POLL_MILLISECONDS = 300;

// Kept in the tab, so that reloading or changing the language loses nothing.
const memory = {
  get: (key) => JSON.parse(sessionStorage.getItem(key)),
  set: (key, value) => sessionStorage.setItem(key, JSON.stringify(value)),
};

// Each step registers {isReady(), enter()}. `upload` is the server's latest word on the upload.
const state = { model: null, upload: null, steps: {}, isBusy: false };

function say(key, fields = {}) {
  return settings.sentences[key].replace(/{(\w+)}/g, (_, name) => fields[name].toLocaleString("en"));
}

const percent = (share) => `${Math.round(100 * share)}%`;

function labelName(label) {
  return label === "negative" || label === "positive" ? say(label) : String(label);
}

// Text goes in as text nodes, never as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Problem extends Error {
  constructor(key, detail = "") {
    super(say(key, settings));
    Object.assign(this, { key, detail });
  }
}

async function request(method, path, body) {
  const headers = settings.needsToken ? { Authorization: `Bearer ${memory.get("token")}` } : {};
  if (body && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(path, { method, headers, body }).catch(() => {
    throw new Problem("unreachable");
  });
  if (response.ok) return response;
  const known = { 401: "wrong_token", 404: "expired", 413: "too_large", 429: "busy" }[response.status];
  if (known) throw new Problem(known);
  throw new Problem("refused", (await response.json().catch(() => ({}))).detail);
}

const ask = async (...parts) => (await request(...parts)).json();
const uploadPath = (rest = "") => `v1/uploads/${state.upload.id}${rest}`;
const fetchFile = async (name) => (await request("GET", uploadPath(`/files/${name}`))).blob();

// Wraps an event's handler, so that whatever goes wrong is shown on the page.
function handler(action) {
  return async (event) => {
    event?.preventDefault();
    $("#problem").hidden = true;
    try {
      await action(event);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (error.key === "expired") hold(null);
      if (error.key === "expired" || state.isBusy) go(memory.get("step"));
      $("#problem b").textContent = error.message;
      $("#problem small").textContent = error.detail;
      $("#problem").hidden = false;
      $("#problem").scrollIntoView({ block: "nearest" });
    }
  };
}

function hold(upload) {
  state.upload = upload;
  memory.set("upload", upload?.id ?? null);
  $("#held b").textContent = upload?.name ?? "";
}

function show(section) {
  state.isBusy = section === "busy";
  for (const each of document.querySelectorAll("section")) each.hidden = each.id !== section;
  for (const tab of document.querySelectorAll("nav button")) {
    tab.disabled = state.isBusy || !state.steps[tab.dataset.go].isReady();
    if (!state.isBusy) tab.ariaCurrent = tab.dataset.go === section ? "step" : null;
  }
  $("#held").hidden = !state.upload;
  $(`#${section} h2`).focus({ preventScroll: true });
}

// Shows a step or, if it is not ready, the last one that is.
function go(name) {
  if (!state.steps[name]?.isReady()) {
    name = Object.keys(state.steps).findLast((each) => state.steps[each].isReady());
  }
  memory.set("step", name);
  show(name);
  return state.steps[name].enter?.();
}

function showProgress(stage, share = null) {
  if (!state.isBusy) show("busy");
  if ($("#busy h2").textContent !== say(stage)) $("#busy h2").textContent = say(stage);
  if (share) $("#busy progress").value = share;
  else $("#busy progress").removeAttribute("value");
}

// Watches an upload's job to its end, and then shows what it made.
async function follow(upload) {
  hold(upload);
  while (["waiting", "running"].includes(upload.job.state)) {
    showProgress(upload.job.state === "waiting" ? "waiting" : upload.job.stage, upload.job.progress);
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    if (state.upload !== upload) return; // the user has deleted it
    const latest = await ask("GET", uploadPath());
    if (state.upload !== upload) return;
    hold((upload = latest));
  }
  const { step, error } = upload.job;
  if (error) throw new Problem(`${step}_failed`, error);
  await go({ preview: "columns", analysis: "report", retraining: "result" }[step]);
}

async function run(step, choices) {
  showProgress("starting");
  await follow(await ask("POST", uploadPath(`/${step}`), choices));
}

window.baobian = {
  ...{ $, settings, memory, state, say, percent, labelName, element, Problem, handler },
  ...{ request, ask, uploadPath, fetchFile, hold, go, showProgress, follow, run },
};
