// Signing in if need be, and picking up where the tab left off.

const { $, settings, element, state, remember, hold, uploadPath, isRunning, ask } = window.baobian;
const { go, handler, finish, receive, takeImported } = window.baobian;

const NEXT_STEPS = { preview: "columns", analysis: "report", editing: "issues", retraining: "result" };

async function start() {
  $("#sign-in").hidden = !settings.needsToken;
  if (settings.needsToken && !state.tab.token) return $("#token").focus();
  state.model = await ask("GET", "v1/model");
  state.model.choices = state.model.labels.concat(settings.offersNeutral ? ["neutral"] : []);
  $("#sign-in").hidden = true;
  $("#work").hidden = false;
  const fields = state.model.side_columns.map((name) =>
    element("label", {}, name, element("input", { name, maxLength: 500 })));
  $("#side").replaceChildren(...fields);
  await resume();
}

async function resume() {
  const { upload, incoming } = state.tab;
  remember({ incoming: null });
  if (upload) hold(await ask("GET", uploadPath("", upload)));
  if (incoming) return receive(await ask("GET", uploadPath("", incoming)));
  if (!state.upload || !isRunning(state.upload)) return go();
  const { step } = state.upload.job;
  await finish(state.upload);
  await (step === "importing" ? takeImported() : go(NEXT_STEPS[step]));
}

$("#sign-in").onsubmit = handler(() => {
  remember({ token: $("#token").value.trim() });
  return start();
});

// A page that Back takes from the browser's cache knows nothing of what was done since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

handler(start)();
