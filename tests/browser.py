"""Opening our pages in real Chromium."""

import shutil
from contextlib import contextmanager, nullcontext
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.shared import missing

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--no-pings"]


@contextmanager
def chromium():
    """Yield a browser. Without Chromium the test is skipped, or fails in CI."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        missing("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        yield browser
        browser.close()


@contextmanager
def opened(target, width=1100, height=800, *, browser=None, tolerated=()):
    """Yield a Playwright page showing a file (a Path) or a page of a local server (its URL).

    The test fails on any console error that does not start with something `tolerated`, on any
    script error or dialog, and on any request for anything but that file or that server, which is
    stopped before it is sent.
    """
    is_file = isinstance(target, Path)
    url = target.resolve().as_uri() if is_file else target
    allowed = url if is_file else "/".join(url.split("/")[:3]) + "/"
    faults = []

    def on_request(route):
        if route.request.url.startswith(allowed):
            route.continue_()
        else:
            faults.append(f"request: {route.request.url}")
            route.abort()

    def on_console(message):
        if message.type == "error" and not message.text.startswith(tolerated):
            faults.append(f"console: {message.text}")

    def on_dialog(dialog):
        faults.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    with (
        nullcontext(browser) if browser else chromium() as browser,
        browser.new_page(viewport={"width": width, "height": height}) as page,
    ):
        page.route("**/*", on_request)
        page.on("console", on_console)
        page.on("dialog", on_dialog)
        page.on("pageerror", lambda error: faults.append(f"script: {error}"))
        page.goto(url)
        yield page
    assert not faults, faults


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")
