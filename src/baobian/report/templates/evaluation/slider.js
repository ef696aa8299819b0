// For each class the page holds how many of its own rows, and of the others, score at each step,
// and how many more rows are right there than at the step before.
const element = (id) => document.getElementById(id);
const classes = JSON.parse(element("slider-counts").textContent);
const slider = element("threshold");
const asItIs = element("current");
const chart = document.querySelector("#curve svg");
const [left, right, bottom, top] = JSON.parse(chart.dataset.plot);
const line = chart.querySelector("polyline");
const marker = document.createElementNS(chart.namespaceURI, "circle");
marker.setAttribute("r", 6);
marker.style.color = "var(--bad)";
chart.append(marker);

// As in the rest of the page, which Python wrote, a tie rounds to even. Only quarters can tie.
const tenths = (value) => (value % 1 === 0.25 ? value - 0.05 : value).toFixed(1);
const percent = (share) => (Number.isNaN(share) ? "–" : `${tenths(100 * share)}%`);
const number = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 2 });
const sum = (counts) => counts.reduce((total, count) => total + count, 0);
const price = (id) => Math.max(element(id).valueAsNumber || 0, 0);
const cost = ({ fn, fp }) => fn * price("miss") + fp * price("alarm");
const position = ({ recall, precision }) => [
  left + recall * (right - left),
  bottom + (Number.isNaN(precision) ? 1 : precision) * (top - bottom),
];

let points;

const chosen = () => classes[element("class").selectedIndex];
const scored = (counts) => {
  const { tp, fp, fn } = counts;
  return { ...counts, precision: tp / (tp + fp), recall: tp / (tp + fn) };
};

function sweep({ own, others, gains, low, high }) {
  let [tp, fp, fn, tn, right] = [sum(own), sum(others), 0, 0, 0];
  return own.map((_, step) => {
    const threshold = low + (high - low) * (step / (own.length - 1));
    right += gains ? gains[step] : NaN;
    const point = scored({ threshold, tp, fp, fn, tn, accuracy: right / (tp + fp + fn + tn) });
    [tp, fn] = [tp - own[step], fn + own[step]];
    [fp, tn] = [fp - others[step], tn + others[step]];
    return point;
  });
}

function showPoint() {
  const [{ current }, last] = [chosen(), points.length - 1];
  if (asItIs.checked) slider.value = current.step / last;
  const point = asItIs.checked ? scored(current) : points[Math.round(slider.valueAsNumber * last)];
  element("threshold-value").textContent = point.threshold?.toFixed(3) ?? "–";
  for (const count of ["tp", "fp", "fn", "tn"]) element(count).textContent = number(point[count]);
  for (const share of ["precision", "recall", "accuracy"]) {
    element(share).textContent = percent(point[share]);
  }
  element("cost").textContent = number(cost(point));
  const [x, y] = position(point);
  marker.setAttribute("cx", x);
  marker.setAttribute("cy", y);
  if (element("apply")) showCommand(point);
}

function showCommand({ threshold, tp }) {
  element("apply").hidden = asItIs.checked || !tp;
  element("goal").textContent = chosen().goal + Number(threshold?.toFixed(3));
  element("copied").hidden = true;
}

function showClass() {
  points = sweep(chosen());
  const drawn = points.filter(({ tp }) => tp > 0);
  const start = { ...drawn.at(-1), recall: 0 };
  line.setAttribute("points", [...drawn, start].map(position).join(" "));
  showPoint();
}

function showMoved() {
  asItIs.checked = false;
  showPoint();
}

element("class").addEventListener("change", () => {
  asItIs.checked = true;
  showClass();
});
slider.addEventListener("input", showMoved);
for (const id of ["current", "miss", "alarm"]) element(id).addEventListener("input", showPoint);
element("cheapest").addEventListener("click", () => {
  const costs = points.map(cost);
  slider.value = costs.indexOf(Math.min(...costs)) / (points.length - 1);
  showMoved();
});
element("copy")?.addEventListener("click", async () => {
  await navigator.clipboard.writeText(document.querySelector("#apply code").textContent);
  element("copied").hidden = false;
});
showClass();
// After Back, the browser puts the controls back as they were left, later and without any event.
addEventListener("pageshow", () => setTimeout(showClass));
