// Which step is showing, and the wait for a job between two of them.

const { $, settings, say, tell, Problem, state, remember, hold, keepCodebook } = window.baobian;
const { uploadPath, refused, request, ask, discard, watch } = window.baobian;

// Each step adds {isReady(), draw()}, and may name a `section` or have something to `prepare`.
const steps = {};

function currentStep() {
  const names = [location.hash.slice(1), "report", "columns", "upload"];
  return names.find((name) => Object.hasOwn(steps, name) && steps[name].isReady());
}

function show(section) {
  const step = currentStep();
  state.isBusy = section === "busy";
  for (const each of document.querySelectorAll("section")) each.hidden = each.id !== section;
  for (const tab of document.querySelectorAll("nav button")) {
    tab.disabled = state.isBusy || !steps[tab.dataset.go].isReady();
    tab.ariaCurrent = tab.dataset.go === step ? "step" : null;
  }
  tell("#done");
  $("#language").hash = step;
  $("#held").hidden = !state.upload || Boolean(state.tab.incoming);
  $("#held b").textContent = state.upload?.name ?? "";
  $("#earlier").hidden = state.isBusy || !state.tab.earlier;
  $("#return").textContent = state.tab.earlier ? say("return", state.tab.earlier) : "";
  $(`#${section} h2`).focus({ preventScroll: true });
}

function draw() {
  const name = currentStep();
  history.replaceState(null, "", `#${name}`);
  show(steps[name].section ?? name);
  steps[name].draw?.(name);
}

async function go(name = currentStep()) {
  if (location.hash !== `#${name}`) history[location.hash ? "pushState" : "replaceState"](null, "", `#${name}`);
  await steps[currentStep()].prepare?.();
  draw();
}

// Wraps an event's handler, so that whatever goes wrong is shown on the page.
function handler(action) {
  return async (event) => {
    event?.preventDefault();
    tell("#problem");
    await action(event).catch(showProblem);
  };
}

function showProblem(error) {
  if (!(error instanceof Problem)) throw error;
  if (state.model) draw();
  tell("#problem", error.message);
  $("#problem").scrollIntoView({ block: "nearest" });
}

function showProgress(stage, share = null) {
  if (!state.isBusy) show("busy");
  if ($("#busy h2").textContent !== say(stage)) $("#busy h2").textContent = say(stage);
  if (share) $("#busy progress").value = share;
  else $("#busy progress").removeAttribute("value");
}

// Waits for the job of the upload that is held. If it fails, the earlier results remain.
async function finish(upload, onProgress = showProgress) {
  hold(await watch(upload, onProgress));
  if (state.upload.job.refusal) throw refused(state.upload.job.refusal);
  keepCodebook();
  const { earlier } = state.tab;
  if (!earlier || !state.upload.analysis) return;
  remember({ earlier: null });
  await discard(earlier.id);
}

async function run(route, body, onProgress = showProgress) {
  onProgress("starting");
  await finish(await ask("POST", uploadPath(`/${route}`), body).catch((problem) => {
    // The network lost the answer to a first try, which had got through.
    if (problem.code === "job_running") return ask("GET", uploadPath());
    throw problem;
  }), onProgress);
}

// Labelling and reading send nothing, so the server is told that the upload is in use.
let keptAt = 0;

function keepAlive() {
  if (!state.upload || state.isBusy || Date.now() - keptAt < 1000 * settings.keepSeconds / 30) return;
  keptAt = Date.now();
  request("POST", uploadPath("/keep")).catch(showProblem);
  const { earlier } = state.tab;
  if (earlier) request("POST", uploadPath("/keep", earlier.id)).catch(() => remember({ earlier: null }));
}

function noticeUse(page) {
  for (const type of ["keydown", "pointerdown", "scroll"]) page.addEventListener(type, keepAlive);
}

noticeUse(document);
addEventListener("popstate", handler(async () => state.model && !state.isBusy && go()));
for (const button of document.querySelectorAll("[data-go]")) {
  button.onclick = handler(() => go(button.dataset.go));
}

Object.assign(window.baobian, { steps, currentStep, go, handler, showProblem, showProgress, finish, run, noticeUse });
