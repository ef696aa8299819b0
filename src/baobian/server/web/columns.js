// Confirming the columns on a preview.

const { $, say, labelName, element, Problem, confirmed, state, steps, go, handler, run } = window.baobian;
const { savedWork, columnNames, textParts, choicesIn, analysisRequest, uploadPath, ask, receive, importCodebook } = window.baobian;

const form = $("#choices");
const { sheet, heading, text, more, date, rating, by, since, codebook } = form.elements;

steps.columns = { isReady: () => Boolean(state.upload?.preview), draw };

function fill(select, blank, names, chosen) {
  select.replaceChildren(new Option(blank, ""), ...names.map((name) => new Option(name, name)));
  select.value = chosen ?? "";
}

// Those of the report, or of earlier work on these comments, or else the recognised ones.
function currentChoices() {
  const { analysis, preview } = state.upload;
  const names = [null, ...columnNames()];
  const fits = ({ text, date, rating, by }) => [...text, date, rating, by].every((name) => names.includes(name));
  const saved = columnNames().map(savedWork).find((work) => work && fits(work.choices));
  return choicesIn(analysis?.request ?? saved?.choices ?? preview);
}

function draw() {
  const { preview } = state.upload;
  const [chosen, names] = [currentChoices(), columnNames()];
  $("#recognised").textContent = say(chosen.text.length ? "recognised" : "unrecognised", preview);
  fill(sheet, say("automatic"), preview.sheets, preview.sheet);
  sheet.parentElement.hidden = preview.sheets.length < 2;
  const parts = textParts(chosen.text);
  fill(heading, say("none"), names, parts[0]);
  fill(text, say("choose"), names, parts[1]);
  fill(more, say("none"), names, parts[2]);
  for (const select of [date, rating, by]) fill(select, say("none"), names, chosen[select.name]);

  since.value = chosen.since ?? "";
  codebook.value = "";
  $("#complaints").hidden = state.model.complaint !== null;
  const boxes = state.model.labels.map((label) => {
    const box = element("input", { type: "checkbox", checked: chosen.complaint.includes(label) });
    return element("label", {}, box, " ", labelName(label));
  });
  $("#complaints div").replaceChildren(...boxes);
  drawPreview();
}

function drawPreview() {
  const { columns } = state.upload.preview;
  const used = [heading, text, more, date, rating, by].map((select) => select.value);
  const row = (tag, cellOf) => element("tr", {}, ...columns.map((column) =>
    element(tag, { className: used.includes(column.name) ? "chosen" : "" }, cellOf(column))));
  $("#preview").replaceChildren(
    element("thead", {}, row("th", (column) => column.name)),
    element("tbody", {}, ...columns[0].cells.map((_, at) => row("td", (column) => column.cells[at]))),
  );
}

form.onchange = handler(async ({ target }) => {
  if (target !== sheet) return drawPreview();
  const chosen = { sheet: sheet.value || null };
  if (!state.upload.analysis) await run("preview", chosen);
  else if (await confirmed(say("sheet_ask"), say("sheet_means"), say("replace"))) {
    await receive(await ask("POST", uploadPath("/preview"), { ...chosen, as_copy: true }));
  }
  await go("columns");
});

form.onsubmit = handler(async () => {
  const boxes = form.querySelectorAll("[type=checkbox]");
  const choices = {
    text: [heading.value, text.value, more.value].filter(Boolean),
    date: date.value || null,
    rating: rating.value || null,
    by: by.value || null,
    since: since.value || null,
    complaint: state.model.labels.filter((_, at) => boxes[at].checked),
  };
  if (state.model.complaint === null && !choices.complaint.length) throw new Problem(say("no_complaint"));
  const book = codebook.files.length ? await importCodebook(codebook.files[0]) : { discover: true };
  await run("analysis", analysisRequest({ ...choices, ...book }));
  await go("report");
});
