// Signing in if need be, and picking up where the tab left off.

const { $, settings, memory, state, element, handler, ask, hold, go, follow } = window.baobian;

async function start() {
  $("#sign-in").hidden = !settings.needsToken;
  if (settings.needsToken && !memory.get("token")) return $("#token").focus();
  state.model = await ask("GET", "v1/model");
  $("#sign-in").hidden = true;
  $("#work").hidden = false;
  const fields = state.model.side_columns.map((name) =>
    element("label", {}, name, element("input", { name, maxLength: 500 })));
  $("#side").replaceChildren(...fields);

  const id = memory.get("upload");
  const upload = id && (await ask("GET", `v1/uploads/${id}`));
  if (["waiting", "running"].includes(upload?.job.state)) return follow(upload);
  hold(upload);
  await go(memory.get("step"));
}

$("#sign-in").onsubmit = handler(() => {
  memory.set("token", $("#token").value.trim());
  return start();
});

for (const button of document.querySelectorAll("[data-go]")) {
  button.onclick = handler(() => go(button.dataset.go));
}

handler(start)();
