// Step 2: confirming the columns on a preview.

const { $, settings, memory, state, say, labelName, element, Problem, handler, run } = window.baobian;

const form = $("#choices");
const { sheet, heading, text, more, date, rating, by } = form.elements;

state.steps.columns = { isReady: () => Boolean(state.upload?.preview), enter };

function fill(select, blank, names, chosen) {
  select.replaceChildren(new Option(blank, ""), ...names.map((name) => new Option(name, name)));
  select.value = chosen ?? "";
}

function enter() {
  const { preview } = state.upload;
  const chosen = memory.get("choices") ?? { ...preview, complaint: [] };
  const names = preview.columns.map((column) => column.name);
  $("#recognised").textContent = say(preview.text.length ? "recognised" : "unrecognised", preview);
  fill(sheet, say("automatic"), preview.sheets, preview.sheet);
  sheet.parentElement.hidden = preview.sheets.length < 2;
  const isTitled = chosen.text.length > 2 || (chosen.text.length > 1 && chosen.text[0] === preview.title);
  const parts = isTitled ? chosen.text : ["", ...chosen.text];
  fill(heading, say("none"), names, parts[0]);
  fill(text, say("choose"), names, parts[1]);
  fill(more, say("none"), names, parts[2]);
  for (const select of [date, rating, by]) fill(select, say("none"), names, chosen[select.name]);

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
  for (const key of ["choices", "labels"]) memory.set(key, null);
  await run("preview", { sheet: sheet.value || null });
});

form.onsubmit = handler(async () => {
  const boxes = form.querySelectorAll("[type=checkbox]");
  const choices = {
    text: [heading.value, text.value, more.value].filter(Boolean),
    date: date.value || null,
    rating: rating.value || null,
    by: by.value || null,
    complaint: state.model.labels.filter((_, at) => boxes[at].checked),
  };
  if (state.model.complaint === null && !choices.complaint.length) throw new Problem("no_complaint");
  // Labels go by row, and were given for the comments as they were read then.
  if (String(memory.get("choices")?.text) !== String(choices.text)) memory.set("labels", null);
  memory.set("choices", choices);
  await run("analysis", { ...choices, lang: settings.lang });
});
