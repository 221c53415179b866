"""Real Chromium, and a static server that behaves as GitHub Pages does."""

import re
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.projects import program

# Given a pattern, Playwright lets the other requests through without asking Python about each.
_OUTSIDE = re.compile(r"^(?!http://127\.0\.0\.1:|http://localhost:|file:|data:)")
_UNWANTED_FEATURES = [
    # Each new window would load the address bar's menus, which costs more than most tests.
    "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
    "SpareRendererForSitePerProcess",
    # Our list replaces Playwright's, which has these to keep Chromium offline and predictable.
    "AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades",
    "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints",
    "PaintHolding", "PreconnectToSearch", "ThirdPartyStoragePartitioning",
]  # fmt: skip
_QUIET = [
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--disable-gpu",  # emulating one costs more than drawing without it
]


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield launched
        launched.close()


class Tab:
    """A page that notes what goes wrong. A request that would leave the machine is never sent."""

    def __init__(self, context):
        self.faults = []
        context.route(_OUTSIDE, self._refuse)
        self.page = context.new_page()
        self.page.set_default_timeout(15_000)
        self.page.on("pageerror", lambda error: self.faults.append(f"script: {error}"))
        self.page.on("console", self._note_console)
        self.page.on("response", self._note_response)

    def _refuse(self, route):
        self.faults.append(f"outside request: {route.request.url}")
        route.abort()

    def _note_console(self, message):
        if message.type == "error":
            self.faults.append(f"console: {message.text} at {message.location['url']}")

    def _note_response(self, response):
        if response.status >= 400:
            self.faults.append(f"{response.status}: {response.url}")


@pytest.fixture
def open_tab(browser):
    """`open_tab(width, **context_options)` gives a Tab."""
    with ExitStack() as stack:

        def open_one(width=1280, **options):
            context = browser.new_context(viewport={"width": width, "height": 800}, **options)
            stack.callback(context.close)
            return Tab(context)

        yield open_one


class _PagesHandler(SimpleHTTPRequestHandler):
    def __init__(self, *args, prefix, **kwargs):
        self.prefix = prefix
        super().__init__(*args, **kwargs)

    def translate_path(self, path):
        inside = path.startswith(self.prefix)
        return super().translate_path("/" + path.removeprefix(self.prefix)) if inside else ""

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")
        super().end_headers()

    def list_directory(self, path):
        self.send_error(HTTPStatus.NOT_FOUND)

    def send_error(self, code, message=None, explain=None):
        own = Path(self.directory, "404.html")
        content = own.read_bytes() if own.exists() else b""
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *args):
        pass


@contextmanager
def _serving(folder, prefix):
    handler = partial(_PagesHandler, directory=str(folder), prefix=prefix)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{prefix}"
        server.shutdown()


@pytest.fixture(scope="module")
def static_server():
    """`static_server(folder, prefix="/repo/")` serves it on loopback and gives its URL."""
    with ExitStack() as stack:
        yield lambda folder, prefix="/repo/": stack.enter_context(_serving(folder, prefix))
