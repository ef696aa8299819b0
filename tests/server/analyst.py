"""What an analyst does on the page, for tests in Chromium."""

import os
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect

from baobian.server import create_app
from tests.browser import scrolls_sideways
from tests.server.running import ROWS, gbk_csv, wait_until, warm_jobs

MARKUP = "</script><img src=x onerror=alert(1)>太慢了"
EXPORT = [ROWS[0], ["2026/9/1", "<b>门店</b>", "1", MARKUP], *ROWS[1:150]]
PATIENCE = 120_000  # milliseconds: a job may have to compile its kernels
DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
COUNTS = "rows => rows.map(row => [row.firstChild.value, row.querySelector('output').value])"


@contextmanager
def warm_server(model):
    """Serve from this process on 127.0.0.1, with `warm_jobs`."""
    server = uvicorn.Server(uvicorn.Config(create_app(model), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener, warm_jobs():
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


class Analyst:
    """Set BAOBIAN_SCREENSHOTS to a folder to get a picture of each step that is reached."""

    def __init__(self, page, lang, name):
        self.page, self.lang, self.name, self.steps = page, lang, name, 0

    def reach(self, section):
        self.page.wait_for_selector(f"#{section}:visible, #problem:visible", timeout=PATIENCE)
        assert self.page.is_visible(f"#{section}"), self.page.inner_text("#problem")
        assert not scrolls_sideways(self.page)
        if folder := os.environ.get("BAOBIAN_SCREENSHOTS"):
            self.steps += 1
            self.page.wait_for_timeout(200)
            self.page.screenshot(path=Path(folder, f"{self.name}-{self.steps:02}-{section}.png"))

    def sees(self, selector, zh, en=None):
        found = self.page.locator(selector)
        expect(found).to_be_visible(timeout=PATIENCE)
        expect(found).to_contain_text(zh if self.lang == "zh" else en or zh)

    def press(self, selector):
        """Reach a control with Tab alone, and press Enter."""
        control = self.page.locator(f"{selector}:visible")
        for _ in range(60):
            if control.evaluate("control => control === document.activeElement"):
                return self.page.keyboard.press("Enter")
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    def drop(self, content=None, name="十月.csv"):
        self.page.evaluate(DROP, [name, list(gbk_csv(EXPORT) if content is None else content)])

    def open(self, step):
        self.page.click(f"nav [data-go={step}]")
        self.reach("labelling" if step in ("review", "sample") else step)

    def run(self, selector, section="report"):
        self.page.click(f"{selector}:visible")
        self.reach(section)

    def analyse(self, content=None, name="十月.csv"):
        self.drop(content, name)
        self.reach("columns")
        self.run("#choices button")

    def label(self, count, *, wrongly=False):
        """Label comments by their stars, and return each with its label."""
        stars, given = {row[3]: row[2] for row in ROWS}, {}
        for _ in range(count):
            text = self.page.text_content("#asked")
            is_positive = (stars.get(text, "") > "3") != wrongly
            given[text] = "positive" if is_positive else "negative"
            self.page.keyboard.press("2" if is_positive else "1")
        return given

    def has_labelled(self, count):
        self.sees("#tally", f"已标注 {count} 条", f"{count} labelled")

    def download(self, name):
        with self.page.expect_download(timeout=PATIENCE) as started:
            self.press(f"[data-download='{name}']")
        assert started.value.suggested_filename.endswith(f"-{name}")
        return started.value.path()

    def import_(self, kind, content, name=None):
        with self.page.expect_file_chooser() as chooser:
            self.page.click(f"[data-import={kind}]")
        chooser.value.set_files({"name": name or kind, "mimeType": "", "buffer": content})

    def issue(self, name):
        return self.page.locator(".issue").filter(
            has=self.page.locator(f"> input[aria-label*='“{name}”']")
        )

    @contextmanager
    def editing(self):
        """Wait for the counts that follow what the block does."""
        with self.page.expect_request("**/editing"):
            yield
        self.page.wait_for_selector("#counting", state="hidden", timeout=PATIENCE)
        self.reach("issues")
        assert self.page.is_hidden("#problem"), self.page.inner_text("#problem")

    @property
    def counts(self):
        """The problems on the page, each with its count, or None if it is hidden."""
        rows = self.page.eval_on_selector_all(".issue:has(> [id^=name-P])", COUNTS)
        return {name: int(size.split()[0]) if size[0].isdigit() else None for name, size in rows}

    @property
    def report(self):
        return self.page.frame_locator("iframe")

    @property
    def upload_url(self):
        id = self.page.evaluate("baobian.state.upload.id")
        return f"{self.page.evaluate('location.origin')}/v1/uploads/{id}"

    @property
    def summary(self):
        return self.page.request.get(f"{self.upload_url}/files/summary.json").json()
