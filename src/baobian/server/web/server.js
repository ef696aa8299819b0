// Talking to the server: requests, and jobs.

const { $, settings, say, Problem, state, hold } = window.baobian;

const POLL_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 1000;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const uploadPath = (rest = "", id = state.tab.upload) => `v1/uploads/${id}${rest}`;
const isRunning = (upload) => ["waiting", "running"].includes(upload.job.state);

function refused({ code, detail, detail_zh }) {
  const own = { wrong_token: "wrong_token", no_upload: "expired" }[code];
  const said = own ? say(own) : settings.lang === "zh" ? detail_zh : detail;
  return new Problem(said ?? say("refused"), code);
}

// Tries for as long as the network is down.
async function exchange(path, options) {
  for (;;) {
    try {
      const response = await fetch(path, options);
      const body = await response.blob();
      $("#offline").hidden = true;
      return { ok: response.ok, body };
    } catch {
      $("#offline").hidden = false;
      await pause(RETRY_MILLISECONDS);
    }
  }
}

// Sends bytes or JSON, and returns the body of the answer.
async function request(method, path, body) {
  const headers = settings.needsToken ? { Authorization: `Bearer ${state.tab.token}` } : {};
  if (body && !(body instanceof ArrayBuffer)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const answer = await exchange(path, { method, headers, body });
  if (answer.ok) return answer.body;
  // A proxy's refusal is not JSON.
  const problem = refused(await answer.body.text().then(JSON.parse).catch(() => ({})));
  if (problem.code === "no_upload" && path.includes(state.tab.upload)) hold(null);
  throw problem;
}

const ask = async (...parts) => JSON.parse(await (await request(...parts)).text());

async function bytesOf(file, limit) {
  const megabytes = Number((limit / 2 ** 20).toPrecision(3));
  if (file.size > limit) throw new Problem(say("too_large", { megabytes }));
  return file.arrayBuffer().catch(() => {
    throw new Problem(say("unreadable", file));
  });
}

function discard(id) {
  return request("DELETE", uploadPath("", id)).catch((problem) => {
    if (problem.code !== "no_upload") throw problem;
  });
}

// Passes on the progress of an upload's job, and returns the upload once that is over.
async function watch(upload, onProgress) {
  while (isRunning(upload)) {
    onProgress(upload.job.state === "waiting" ? "waiting" : upload.job.stage, upload.job.progress);
    await pause(POLL_MILLISECONDS);
    upload = await ask("GET", uploadPath("", upload.id));
  }
  return upload;
}

Object.assign(window.baobian, { uploadPath, isRunning, refused, request, ask, bytesOf, discard, watch });
