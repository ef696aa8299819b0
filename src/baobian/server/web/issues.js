// Renaming, merging and hiding issues. Issues that are given one name become one.

const { $, say, element, state, changeWork, steps } = window.baobian;

steps.issues = { isReady: () => Boolean(state.upload?.analysis), draw };

// By its name as it was found, each issue of the report, and then each that is not in it.
function foundIssues() {
  const found = new Map();
  for (const issue of state.upload.analysis.issues) {
    for (const name of issue.found_as) found.set(name, found.get(name) ?? issue);
  }
  for (const name of Object.keys(state.work.corrections)) found.set(name, found.get(name));
  return found;
}

function nameOf(found) {
  const { corrections } = state.work;
  return Object.hasOwn(corrections, found) ? corrections[found] : found;
}

function correct(found, name) {
  const isFound = foundIssues().has(name);
  changeWork(({ corrections, topics }) => {
    corrections[found] = name;
    // What it is merged into stays listed under its own name.
    if (isFound && !Object.hasOwn(corrections, name)) corrections[name] = name;
    // Only a line of its own can undo a line of an imported file.
    const isNeeded = (kept) => topics || Object.values(corrections).filter((each) => each === kept).length > 1;
    for (const [old, kept] of Object.entries(corrections)) {
      if (old === kept && !isNeeded(kept)) delete corrections[old];
    }
  });
  refresh();
}

function issueRow([found, issue]) {
  const name = element("input", { maxLength: 40, ariaLabel: say("rename", { name: found }) });
  const merge = element("select", { ariaLabel: say("merge_into", { name: found }) });
  const hide = element("input", { type: "checkbox" });
  name.onchange = () => correct(found, name.value.trim() || found);
  merge.onchange = () => correct(found, merge.value);
  hide.onchange = () => correct(found, hide.checked ? null : found);
  const size = issue && say(issue.found_as.length > 1 ? "merged_size" : "size", issue);
  const about = issue ? [say(`kind_${issue.kind}`), size, issue.quotes[0]] : [say("not_in_report")];
  const title = element("div", {}, element("b", {}, found), element("small", {}, about.filter(Boolean).join(" · ")));
  return element("li", {}, title, name, merge, element("label", {}, hide, " ", say("hide")));
}

// Changes the rows in place, which keeps the focus where the analyst has just put it.
function refresh() {
  const issues = foundIssues();
  for (const row of $("#issue-list").children) {
    const found = row.querySelector("b").textContent;
    const [name, merge, hide] = row.querySelectorAll("input, select");
    const isAlike = (other) => !issues.get(found) || issues.get(other)?.kind === issues.get(found).kind;
    const others = new Set([...issues.keys()].filter(isAlike).map(nameOf));
    const offered = [...others].filter((other) => other !== null && other !== nameOf(found));
    merge.replaceChildren(new Option(say("merge"), ""), ...offered.map((other) => new Option(other, other)));
    name.value = nameOf(found) ?? "";
    hide.checked = name.disabled = nameOf(found) === null;
    merge.disabled = hide.checked || !offered.length;
    row.className = nameOf(found) === found ? "" : "changed";
  }
  const { topics, corrections } = state.work;
  $("[data-download='topics.txt']").disabled = !topics && !Object.keys(corrections).length;
}

function draw() {
  $("#issue-list").replaceChildren(...[...foundIssues()].map(issueRow));
  $("#no-issues").hidden = foundIssues().size > 0;
  refresh();
}
