// Editing the codebook: renaming, merging, splitting, hiding and adding issues, and moving comments.

const { $, say, isSame, element, tell, state, steps, go, handler, run } = window.baobian;

const KINDS = ["problem", "strength"];

const counted = () => state.upload.editing ?? state.upload.analysis;
const opened = new Set(); // the keys of the issues whose comments are showing
let edits = []; // the codebook `before` and `after` each

steps.issues = { isReady: () => Boolean(state.upload?.analysis), prepare, draw };

// Another tab may have edited it.
async function prepare() {
  const { codebook } = state.work;
  if (codebook && !isSame(codebook, counted().codebook)) await run("editing", { codebook });
}

// The list stays in view, and the focus returns to where it was.
async function count(codebook, edit = null) {
  const focused = document.activeElement.id;
  state.isBusy = $("#work").inert = true;
  await run("editing", { codebook, edit }, () => tell("#counting", say("counting"))).finally(() => {
    state.isBusy = $("#work").inert = false;
    tell("#counting");
  });
  edits = edit ? [...edits, { before: codebook, after: counted().codebook }] : edits.slice(0, -1);
  await go();
  document.getElementById(focused)?.focus({ preventScroll: true });
}

const editing = (describe) => handler(({ target }) => count(counted().codebook, describe(target)));

// A menu of the other issues of its kind.
function menu(issue, prompt, properties, describe) {
  const others = counted().issues.filter((other) => other !== issue && other.kind === issue.kind && other.name && !other.hidden);
  const options = [new Option(prompt, ""), ...others.map(({ name, id }) => new Option(name, id))];
  const onchange = editing(({ selectedIndex }) => describe(others[selectedIndex - 1]));
  return element("select", { ...properties, onchange, disabled: issue.hidden || !others.length }, ...options);
}

function controls(issue) {
  const { id, name, hidden } = issue;
  const rename = editing(({ value }) => ({ action: "merge", ids: [id], name: value.trim() || name }));
  const merge = (other) => ({ action: "merge", ids: [id, other.id], name: other.name });
  const split = editing(() => ({ action: "split", id }));
  const hide = editing(({ checked }) => ({ action: "hide", id, hidden: checked }));
  return [
    element("input", { id: `name-${id}`, value: name, maxLength: 100, disabled: hidden, ariaLabel: say("rename", issue), onchange: rename }),
    size(issue),
    menu(issue, say("merge"), { id: `merge-${id}`, ariaLabel: say("merge_into", issue) }, merge),
    element("button", { id: `split-${id}`, disabled: !issue.count, onclick: split }, say("split")),
    element("label", {}, element("input", { id: `hide-${id}`, type: "checkbox", checked: hidden, onchange: hide }), " ", say("hide")),
  ];
}

function size(issue) {
  const mark = issue.is_new && counted().issues.some(({ name, is_new }) => name && !is_new) ? [" ", element("mark", {}, say("new"))] : [];
  return element("span", {}, element("output", {}, issue.hidden ? "–" : say("size", issue)), ...mark);
}

// They are drawn only when asked for: each has a menu of all the issues.
function members(issue) {
  const key = issue.id || issue.kind;
  const summary = element("summary", {}, [say("members"), issue.description].filter(Boolean).join(" · "));
  const details = element("details", { open: opened.has(key), hidden: !issue.count }, summary);
  const row = ({ clause, text }) => element("div", { className: "member" },
    element("span", {}, element("b", {}, clause), text === clause ? "" : text),
    menu(issue, say("move"), { ariaLabel: say("move_to", { clause }) }, ({ id }) => ({ action: "move", id, clause })));
  const fill = () => {
    opened[details.open ? "add" : "delete"](key);
    if (details.open && details.children.length === 1) details.append(element("p", {}, say("least_sure")), ...issue.members.map(row));
  };
  fill();
  return Object.assign(details, { ontoggle: fill });
}

function issueRow(issue) {
  const head = issue.name ? controls(issue) : [element("span", { className: "muted" }, say("no_issue")), size(issue)];
  return element("div", { className: "issue" }, ...head, members(issue));
}

function draw() {
  const { issues, codebook } = counted();
  $("#issue-list").replaceChildren(...KINDS.flatMap((kind) => {
    const rows = issues.filter((issue) => issue.kind === kind).map(issueRow);
    return rows.length ? [element("h3", {}, say(`all_${kind}`)), ...rows] : [];
  }));
  $("#no-issues").hidden = issues.some(({ name }) => name);
  $("#undo").disabled = !isSame(edits.at(-1)?.after, codebook);
}

$("#undo").onclick = handler(() => count(edits.at(-1).before));

const form = $("#add");
form.elements.kind.append(...KINDS.map((kind) => new Option(say(kind), kind)));
form.onsubmit = handler(async () => {
  const { issue, description, kind } = Object.fromEntries(new FormData(form));
  await count(counted().codebook, { action: "add", name: issue, description, kind });
  form.reset();
  const added = counted().issues.find((each) => each.name === issue.trim() && each.kind === kind);
  tell("#done", added && say("added", added));
});
