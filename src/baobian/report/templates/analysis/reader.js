// Leads from a figure to its comments. Everything shown follows from one `view`, which may hold:
//   kind, topic, issue   a comment needs such an opinion, which is then what gets marked;
//                        the kind "problem" is a complaint or a request
//   days                 the first and the last day
//   list                 one of the lists that the analysis hands on
//   period, stance, stars, group0, group1...   what the menus narrow by
//   words                what was typed
// A figure carries its view in `data-view`, and the number that it stands for in `data-count`.
// It gives a group as `group: [column, name]`.

const PAGE = 50; // comments
const LONG = 200; // characters, beyond which a comment is cut around its evidence
const MOST_OPTIONS = 200;
const POINT = ["kind", "topic", "issue"];

const $ = (selector) => document.querySelector(selector);
const read = (id) => JSON.parse($(id).textContent);
const { since, points, periods, sources, sampled, folds, columns, lists, enough, wording } = read("#reader-data");
const [panel, box, shown] = [$("#reader"), $("#words"), $("#reader ol")];

const comments = read("#reader-rows").map(
  ([text, said, stance, date, period, groups, rating, likes, answered, source, row, listed, isExtra]) => ({
    text, stance, date, groups, rating, likes, answered, row, isExtra,
    period: periods[period],
    source: sources[source],
    stars: rating && String(Math.round(rating)),
    lists: lists.filter((_, bit) => listed & (1 << bit)),
    opinions: said.map(([start, end, point, weight]) => {
      const [kind, topic, issue] = points[point];
      return { start, end, weight, kind, topic, issue };
    }),
    ...Object.fromEntries(groups.map((name, at) => [`group${at}`, name])),
  }),
);

// `total` is how many comments the figure stands for, while the view is still that figure's own.
const state = { view: {}, order: "typical", figure: null, total: null, found: [] };

function say(key, fields = {}) {
  const sentence = (fields.count === 1 && wording[`${key}_one`]) || wording[key];
  return sentence.replace(/\{(\w+)(:[^}]*)?\}/g, (_, name, format) =>
    format === ":," ? fields[name].toLocaleString("en-US") : fields[name],
  );
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Finding

/** Width, case and script make no difference: 連 is 连, and ｖｉｐ is vip. One character gives one. */
const fold = (text) => Array.from(text, (character) => folds[character] ?? character).join("");
const typed = (words = "") => fold(words).split(/\s+/).filter(Boolean);

/** The opinions that a view is about. If it names no kind, that is all but the risks. */
function evidence(comment, view) {
  const kinds = view.kind === "problem" ? ["complaint", "request"] : [view.kind];
  const fits = ({ kind, topic, issue }) =>
    kinds.includes(kind) && (view.topic ?? topic) === topic && (view.issue ?? issue) === issue;
  return comment.opinions.filter((opinion) => (view.kind ? fits(opinion) : opinion.kind !== "risk"));
}

function find(view) {
  const wanted = typed(view.words);
  const found = comments.filter(
    (comment) =>
      (view.kind ? evidence(comment, view).length : comment.stance) &&
      menus.every(({ key }) => !view[key] || view[key] === comment[key]) &&
      (!view.list || comment.lists.includes(view.list)) &&
      (!view.days || (comment.date.length === 10 && view.days[0] <= comment.date && comment.date <= view.days[1])) &&
      wanted.every((word) => (comment.folded ??= fold(comment.text)).includes(word)),
  );
  // The extra comments would skew a list that the random sample fills by itself.
  const drawn = found.filter((comment) => !comment.isExtra);
  return drawn.length < enough || view.kind === "risk" || view.list || wanted.length ? found : drawn;
}

/** Comments come the oldest first, and those with no date go last in either order. */
function sorted(found, order, view) {
  const clearest = (comment) => Math.max(0, ...evidence(comment, view).map(({ weight }) => weight));
  const score = { typical: clearest, likes: ({ likes }) => likes ?? 0 }[order] ?? (({ date }) => Boolean(date));
  const scored = found.map((comment) => [score(comment), comment]);
  if (order !== "oldest") scored.reverse();
  return scored.sort(([first], [second]) => second - first).map(([, comment]) => comment);
}

// Showing

/** The text as runs of characters, each with the class of its mark. Spans count code points. */
function runs(comment, view, isWhole) {
  const characters = [...comment.text];
  const marks = characters.map(() => "");
  const wanted = typed(view.words);
  if (view.kind || !wanted.length) {
    for (const { start, end, kind } of evidence(comment, view)) marks.fill(kind, start, end);
  }
  for (const word of wanted) {
    let end = 0;
    for (const before of comment.folded.split(word).slice(0, -1)) {
      const start = end + [...before].length;
      marks.fill("found", start, (end = start + [...word].length));
    }
  }
  const centre = wanted.length ? marks.indexOf("found") : marks.findIndex(Boolean);
  const first = isWhole ? 0 : Math.max(0, Math.min(centre - LONG / 4, characters.length - LONG));
  const last = isWhole ? characters.length : Math.min(first + LONG, characters.length);
  const pieces = first ? [["…", ""]] : [];
  for (let at = first; at < last; at++) {
    if (pieces.at(-1)?.[1] === marks[at]) pieces.at(-1)[0] += characters[at];
    else pieces.push([characters[at], marks[at]]);
  }
  return last < characters.length ? [...pieces, ["…", ""]] : pieces;
}

function item(comment, view) {
  const text = element("span", { className: "text", tabIndex: -1 });
  const write = (isWhole) =>
    text.replaceChildren(
      ...runs(comment, view, isWhole).map(([run, className]) =>
        className ? element("mark", { className }, run) : run,
      ),
    );
  write(false);
  const expand = element("button", { type: "button", className: "link" }, say("reader.whole"));
  expand.onclick = () => {
    write(true);
    text.focus();
    expand.remove();
  };
  const risk = comment.opinions.find(({ kind }) => kind === "risk");
  const facts = [
    comment.stance && say(`stance.${comment.stance}`),
    comment.date,
    ...comment.groups,
    comment.rating && say("list.stars", { stars: comment.rating }),
    comment.likes && say("list.likes", { count: comment.likes }),
    comment.answered !== null && say(comment.answered ? "list.answered" : "list.unanswered"),
    comment.source,
    say("list.row", { row: comment.row }),
  ];
  return element(
    "li",
    {},
    risk ? element("span", { className: "tag alarm" }, say(`reason.${risk.topic}`)) : "",
    text,
    [...comment.text].length > LONG ? expand : "",
    element("small", { className: "facts" }, ...facts.filter(Boolean).map((fact) => element("span", {}, fact))),
  );
}

/** What narrows the view and has no menu, each with a cross to take it away. */
function chips({ kind, topic, issue, days, list }) {
  const chip = (label, ...keys) => {
    const title = say("reader.remove");
    const onclick = () => {
      narrow(Object.fromEntries(keys.map((key) => [key, null])));
      panel.focus();
    };
    return element("button", { type: "button", className: "chip", title, onclick }, label);
  };
  const name = issue ?? topic;
  const side = kind && say(`side.${kind}`);
  return [
    kind && chip(name ? say("reader.point", { side, name }) : side, ...POINT),
    days && chip([...new Set(days)].join(" ~ "), "days"),
    list && chip(say(`list.${list}`), "list"),
  ].filter(Boolean);
}

function showMore() {
  const { found, view } = state;
  const next = found.slice(shown.children.length, shown.children.length + PAGE);
  shown.append(...next.map((comment) => item(comment, view)));
  $("#reader-more").hidden = shown.children.length === found.length;
}

function show() {
  const { view, total } = state;
  state.found = sorted(find(view), state.order, view);
  const count = state.found.length;
  const heading = !sampled || count === total ? "count" : total ? "count_of" : "count_sampled";
  $("#reader-count").textContent = say(`reader.${heading}`, { count, total });
  $("#reader-note").textContent =
    heading !== "count" ? say("reader.sampled", { count: sampled }) : count ? "" : say("reader.none");
  $("#reader-chips").replaceChildren(...chips(view));
  for (const { key, select } of menus) {
    const value = view[key] ?? "";
    if (![...select.options].some((option) => option.value === value)) select.add(new Option(value, value));
    select.value = value;
    select.hidden = select.length < 3 && !value;
  }
  shown.replaceChildren();
  showMore();
  panel.hidden = false;
  panel.scrollTop = 0;
}

/** Show the state, and keep it in one entry of the history, for Back and for a reload. */
function commit() {
  show();
  const { view, order, total } = state;
  history[history.state ? "replaceState" : "pushState"]({ view, order, total }, "");
}

function restore() {
  if (!history.state?.view) return hide();
  Object.assign(state, history.state);
  box.value = state.view.words ?? "";
  orderMenu.value = state.order;
  show();
}

// Acting

function narrow(change) {
  Object.assign(state, { view: { ...state.view, ...change }, total: null });
  commit();
}

function open(figure) {
  state.figure?.classList.remove("opened");
  figure.classList.add("opened");
  const { group, ...view } = JSON.parse(figure.dataset.view);
  if (group) view[`group${columns.indexOf(group[0])}`] = group[1];
  Object.assign(state, { figure, view, total: Number(figure.dataset.count) });
  box.value = view.words ?? "";
  commit();
  panel.focus();
}

/** The emptied entry is used again. Going back instead would scroll the page to where it was. */
function close() {
  hide();
  history.replaceState({}, "");
}

function hide() {
  state.figure?.classList.remove("opened");
  state.figure?.focus({ preventScroll: true });
  Object.assign(state, { figure: null, view: {}, total: null });
  box.value = "";
  panel.hidden = true;
}

function search(event) {
  if (event.isComposing) return; // still pinyin
  if (box.value.trim() === (state.view.words ?? "")) return;
  narrow({ words: box.value.trim() });
  if (!Object.values(state.view).some(Boolean)) close();
}

function menu(key, name, values, label = String) {
  const options = values.map((value) => new Option(label(value), value));
  const onchange = () => narrow({ [key]: select.value });
  const all = new Option(say("reader.any", { name }), "");
  const select = element("select", { name: key, ariaLabel: name, onchange }, all, ...options);
  return { key, select };
}

function commonest(key) {
  const counts = new Map();
  for (const { [key]: value } of comments) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, MOST_OPTIONS);
}

const menus = [
  menu("period", say("reader.period"), [...periods].reverse()),
  ...columns.map((name, at) => menu(`group${at}`, name, commonest(`group${at}`))),
  menu("stance", say("reader.stance"), commonest("stance"), (stance) => say(`stance.${stance}`)),
  menu("stars", say("reader.stars"), commonest("stars").sort(), (stars) => say("list.stars", { stars })),
];

const orders = ["typical"];
if (comments.some(({ date }) => date)) orders.push("newest", "oldest");
if (comments.some(({ likes }) => likes)) orders.push("likes");
const orderMenu = element(
  "select",
  { name: "order", ariaLabel: say("reader.order"), hidden: orders.length < 2 },
  ...orders.map((order) => new Option(say(`reader.${order}`), order)),
);
orderMenu.onchange = () => {
  state.order = orderMenu.value;
  commit();
};
$("#reader-menus").append(...menus.map(({ select }) => select), orderMenu);

box.addEventListener("input", search);
box.addEventListener("compositionend", search);
$("#reader-close").onclick = close;
$("#reader-more").onclick = showMore;

/** The figures of one table or chart are a single stop for Tab, and the arrow keys go through them. */
function siblings(figure) {
  return [...(figure.closest("table, svg")?.querySelectorAll("[data-view]") ?? [figure])];
}

function step(figure, direction) {
  const all = siblings(figure);
  all[all.indexOf(figure) + direction]?.focus();
}

// A report on the days since one holds no earlier comment, so a figure that counts some stays shut.
for (const figure of since ? document.querySelectorAll("[data-view]") : []) {
  const { days, period } = JSON.parse(figure.dataset.view);
  if ((days?.[0] ?? (period && `${period}-01`)) < since) delete figure.dataset.view;
}

for (const figure of document.querySelectorAll("[data-view]")) {
  figure.tabIndex = siblings(figure)[0] === figure ? 0 : -1;
  figure.setAttribute("role", "button");
  figure.addEventListener("click", (event) => {
    event.stopPropagation(); // a thing lies inside its issue
    event.preventDefault(); // or an issue would also unfold the examples that it has without script
    if (getSelection().isCollapsed || !figure.contains(getSelection().anchorNode)) open(figure);
  });
}

// Keys go by `code`, since an input method turns `key` into "Process" or 、. While it is composing,
// Escape is its own; Safari tells that only by the key code 229.
document.addEventListener("keydown", (event) => {
  const { code, target } = event;
  const isTyping = target === box;
  if (isTyping && (event.isComposing || event.keyCode === 229)) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (code === "Escape" && !panel.hidden) close();
  else if (code === "Slash" && !isTyping) box.focus();
  else if (/Enter|Space/.test(code) && target.matches("[data-view]")) open(target);
  else if (code === "ArrowLeft" && target.matches("[data-view]")) step(target, -1);
  else if (code === "ArrowRight" && target.matches("[data-view]")) step(target, 1);
  else if (/Enter/.test(code) && isTyping) commit();
  else return;
  event.preventDefault();
});

document.body.classList.add("scripted");
$("#finder").hidden = false;
addEventListener("popstate", restore);
restore();
