// Choosing or dropping a file, and deleting it.

const { $, settings, say, confirmed, state, remember, hold, forgetWork } = window.baobian;
const { uploadPath, refused, ask, bytesOf, discard, watch, steps, go, handler, showProgress } = window.baobian;

steps.upload = { isReady: () => true };

async function send(file) {
  if (!file || state.isBusy || !state.model || $("dialog").open) return;
  const bytes = await bytesOf(file, settings.uploadBytes);
  if (state.upload?.analysis) {
    const asked = [say("replace_ask", file), say("replace_means", state.upload), say("replace")];
    if (!(await confirmed(...asked))) return;
  }
  showProgress("uploading");
  await receive(await ask("POST", `v1/uploads?${new URLSearchParams({ name: file.name })}`, bytes));
}

// An upload that has a report is set aside, until `finish` sees that the new one has its own.
async function receive(incoming) {
  remember({ incoming: incoming.id });
  const upload = await watch(incoming, showProgress).finally(() => remember({ incoming: null }));
  if (upload.job.refusal) {
    await discard(upload.id);
    throw refused(upload.job.refusal);
  }
  const earlier = state.upload;
  hold(upload);
  if (earlier?.analysis) remember({ earlier: { id: earlier.id, name: earlier.name } });
  else if (earlier) await discard(earlier.id);
  await go("columns");
}

// Calls `take` with the file, and lets the same file be chosen again.
function onChosen(input, take) {
  input.onchange = handler(async () => {
    const [file] = input.files;
    input.value = "";
    if (file) await take(file);
  });
}

// A file dropped anywhere is taken: left alone, the browser would leave the page to open it.
function acceptDrops(page) {
  const take = handler((event) => send(event.dataTransfer.files[0]));
  for (const type of ["dragover", "dragleave", "drop"]) {
    page.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      $("#drop").classList.toggle("over", type === "dragover");
      if (type === "drop") take(event);
    });
  }
}

onChosen($("#file"), send);
acceptDrops(document);

$("#return").onclick = handler(async () => {
  const [{ earlier }, abandoned] = [state.tab, state.upload];
  remember({ earlier: null });
  hold(await ask("GET", uploadPath("", earlier.id)));
  if (abandoned) await discard(abandoned.id);
  await go("report");
});

$("#delete").onclick = handler(async () => {
  if (!(await confirmed(say("delete_ask", state.upload), say("delete_means"), say("delete")))) return;
  if (state.upload) {
    forgetWork();
    await discard(state.upload.id);
  }
  remember({ upload: state.tab.earlier?.id ?? null, earlier: null });
  location.replace(location.pathname + location.search); // which also ends the wait for any job
});

Object.assign(window.baobian, { receive, onChosen, acceptDrops });
