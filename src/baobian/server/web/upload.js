// Step 1: choosing or dropping a file, and deleting it.

const { $, settings, memory, state, Problem, handler } = window.baobian;
const { request, ask, uploadPath, hold, go, showProgress, follow } = window.baobian;

state.steps.upload = { isReady: () => true };

async function discard() {
  if (!state.upload) return;
  const path = uploadPath();
  hold(null);
  for (const key of ["choices", "labels"]) memory.set(key, null);
  await request("DELETE", path).catch((problem) => {
    if (problem.key !== "expired") throw problem;
  });
}

async function send(file) {
  if (!file || state.isBusy || !state.model) return;
  if (file.size > settings.uploadBytes) throw new Problem("too_large");
  go("upload");
  showProgress("uploading");
  await discard();
  await follow(await ask("POST", `v1/uploads?${new URLSearchParams({ name: file.name })}`, file));
}

$("#file").onchange = handler(({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that the same file can be chosen again
  return send(file);
});

// A file dropped anywhere is taken: left alone, the browser would leave the page to open it.
const isFile = (event) => event.dataTransfer.types.includes("Files");
const takeDropped = handler((event) => send(event.dataTransfer.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!isFile(event)) return;
    event.preventDefault();
    $("#drop").classList.toggle("over", type === "dragover");
    if (type === "drop") takeDropped(event);
  });
}

$("#delete").onclick = handler(async () => {
  await discard();
  go("upload");
});
