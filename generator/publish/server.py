"""Serves the preview on loopback, and tells open pages when to reload or show problems."""

import json
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from generator.locations import BUILT_IN_TEMPLATES
from generator.media_types import media_type
from generator.windows import IS_WINDOWS, long_path

_EVENTS = "/.liftlog/events"
_LOCAL_NAMES = ("127.0.0.1", "localhost")
_HEARTBEAT_SECONDS = 15
_NO_SITE_YET = b'<!doctype html><html lang="en"><meta charset="utf-8"><title>liftlog</title><body>'


class PreviewServer(ThreadingHTTPServer):
    allow_reuse_address = not IS_WINDOWS  # where it would share a port that is in use

    def __init__(self, folder: Path, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.folder = folder
        self.script = (BUILT_IN_TEMPLATES / "preview.js").read_text(encoding="utf-8")
        self.changed = threading.Condition()
        self.version = uuid4().hex  # a page left open by an earlier server reloads too
        self.problems: list[str] = []

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/"

    def announce(self, *, reload: bool, problems: list[str]) -> None:
        with self.changed:
            self.version = uuid4().hex if reload else self.version
            self.problems = problems
            self.changed.notify_all()

    def state(self) -> str:
        return json.dumps({"version": self.version, "problems": self.problems})


class _Handler(SimpleHTTPRequestHandler):
    server: PreviewServer

    def __init__(self, request: Any, address: Any, server: PreviewServer) -> None:
        with suppress(ConnectionError):  # the page was closed
            super().__init__(request, address, server, directory=long_path(server.folder))

    def do_GET(self) -> None:
        version = self.server.version  # before the file is read, so that no change is missed
        address = urlsplit(self.path).path
        file = Path(self.translate_path(self.path))
        file = file / "index.html" if address.endswith("/") and file.is_dir() else file
        # Another site could otherwise point its own name at this port and read the drafts.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in _LOCAL_NAMES:
            self.send_error(HTTPStatus.FORBIDDEN)
        elif address == _EVENTS:
            self._send_events()
        elif not file.exists() or file.name.startswith("."):
            self._send_page(self.server.folder / "404.html", HTTPStatus.NOT_FOUND, version)
        elif file.suffix == ".html":
            self._send_page(file, HTTPStatus.OK, version)
        else:
            del self.headers["If-Modified-Since"]
            super().do_GET()

    def do_HEAD(self) -> None:
        self.send_error(HTTPStatus.METHOD_NOT_ALLOWED)

    def _send_page(self, file: Path, status: HTTPStatus, version: str) -> None:
        script = f'<script data-version="{version}">{self.server.script}</script>'
        page = (file.read_bytes() if file.is_file() else _NO_SITE_YET) + script.encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)

    def _send_events(self) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        sent = None
        while True:
            with self.server.changed:
                if self.server.state() == sent:
                    self.server.changed.wait(_HEARTBEAT_SECONDS)
                sent = self.server.state()
            self.wfile.write(f"data: {sent}\n\n".encode())

    def guess_type(self, path: Any) -> str:
        return media_type(Path(path).name)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for builds and their problems."""
