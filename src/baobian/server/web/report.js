// The report, and the files that go out and come back in.

const { $, settings, say, element, tell, confirmed, state, savedWork, columnNames, changeWork } = window.baobian;
const { labelsIn, analysisRequest, reportLacks, uploadPath, request, bytesOf } = window.baobian;
const { steps, go, handler, showProblem, run, noticeUse, onChosen, acceptDrops } = window.baobian;

steps.report = { isReady: () => Boolean(state.upload?.analysis), prepare, draw };

// A plain link could not send the token.
const fetchFile = (name) => request("GET", uploadPath(`/files/${name}`));

async function update(changes) {
  await run("analysis", analysisRequest(changes));
}

async function prepare() {
  if (reportLacks().includes("language")) await update();
}

async function fillFrame({ edition }) {
  const holder = $("#frame");
  if (holder.dataset.edition === edition) return;
  holder.dataset.edition = edition;
  URL.revokeObjectURL($("iframe")?.src);
  holder.replaceChildren();
  // A new frame each time: one that navigated would leave its old reports for Back to find.
  const src = URL.createObjectURL(await fetchFile("report.html"));
  const frame = element("iframe", { src, title: say("report") });
  frame.onload = () => [noticeUse, acceptDrops].forEach((attach) => attach(frame.contentDocument));
  holder.replaceChildren(frame);
}

function draw() {
  const { analysis, retraining } = state.upload;
  const { labels, sample } = analysis.request;
  fillFrame(analysis).catch(showProblem);
  const changes = reportLacks().map((name) => say(`lacks_${name}`)).join(say("comma"));
  const title = changes ? "old_report" : analysis.retrained ? "new_report" : "report";
  $("#report h2").textContent = say(title);
  tell("#outdated", changes && say("outdated", { changes }));
  tell(
    "#made-with",
    retraining && !analysis.retrained && say("original_model"),
    labels.length && say("labels_used", { count: labels.length }),
    sample.length >= settings.fewestToAudit && say("sample_used", { count: sample.length }),
    ...labelsSetAside(),
  );
}

function labelsSetAside() {
  return columnNames().map((name) => {
    const work = savedWork(name);
    const count = work && work.key !== state.work.key && labelsIn(work).length;
    return count && say("labels_aside", { name, count });
  });
}

for (const button of document.querySelectorAll("[data-update]")) {
  button.onclick = handler(async () => {
    const changes = { original: { retrained: false }, retrained: { retrained: true } }[button.dataset.update];
    await update(changes);
    await go("report");
  });
}

for (const button of document.querySelectorAll("[data-download]")) {
  button.onclick = handler(async () => {
    const name = button.dataset.download;
    if (name !== "model.baobian" && reportLacks().length) {
      await update();
      await go();
    }
    const href = URL.createObjectURL(await fetchFile(name));
    element("a", { href, download: `${state.upload.name.replace(/\.\w+$/, "")}-${name}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

async function importFile(kind, file) {
  const query = new URLSearchParams({ kind, name: file.name });
  await run(`importing?${query}`, await bytesOf(file, settings.importBytes));
  return state.upload.importing;
}

// Returns what an analysis needs to start from a codebook, or from a topic file.
async function importCodebook(file) {
  const { codebook, topics } = await importFile(/\.txt$/i.test(file.name) ? "topics" : "codebook", file);
  return { codebook, topics, discover: true };
}

async function takeImported() {
  const { labels, unmatched } = state.upload.importing;
  if (!labels.length) return go();
  changeWork((work) => labels.forEach(({ row, label }) => (work.labels[row] = label)));
  await go();
  tell("#done", say("labels_imported", { count: labels.length }), unmatched && say("unmatched", { count: unmatched }));
}

const imports = {
  labels: (file) => importFile("labels", file).then(takeImported),
  async codebook(file) {
    if (state.work.codebook && !(await confirmed(say("codebook_ask", file), say("codebook_means"), say("replace")))) return;
    await update(await importCodebook(file));
    await go();
    tell("#done", say("codebook_imported", file));
  },
};

for (const button of document.querySelectorAll("[data-import]")) {
  button.onclick = () => button.nextElementSibling.click();
  onChosen(button.nextElementSibling, imports[button.dataset.import]);
}

Object.assign(window.baobian, { takeImported, importCodebook });
