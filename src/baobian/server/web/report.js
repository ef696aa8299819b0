// Step 3: the report, and downloads. Files are fetched, as a plain link could not send the token.

const { $, state, say, element, handler, fetchFile } = window.baobian;

const frame = $("#report iframe");

state.steps.report = { isReady: () => Boolean(state.upload?.analysis), enter };

async function enter() {
  $("#report h2").textContent = say(state.upload.analysis.retrained ? "new_report" : "report");
  frame.hidden = true;
  const report = await fetchFile("report.html");
  URL.revokeObjectURL(frame.src);
  frame.src = URL.createObjectURL(report);
}

frame.onload = () => {
  const page = frame.contentDocument.documentElement;
  frame.hidden = false;
  new ResizeObserver(() => {
    requestAnimationFrame(() => (frame.style.height = `${page.offsetHeight + 1}px`));
  }).observe(page);
};

for (const button of document.querySelectorAll("[data-download]")) {
  button.onclick = handler(async () => {
    const name = button.dataset.download;
    const href = URL.createObjectURL(await fetchFile(name));
    element("a", { href, download: `${state.upload.name.replace(/\.\w+$/, "")}-${name}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
