"""Serves the Explorer on loopback, to its own page only."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from abbr_core.acronyms.exploration import Exploration
from abbr_core.acronyms.rule_book import RULES_FILE, RuleBook
from abbr_core.corpus.files import shown
from abbr_core.errors import UnabbrError

MAX_BODY_BYTES = 8 << 20

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_FILES = {f"/{path.name}": path for path in _STATIC.iterdir()} | {"/": _STATIC / "index.html"}
_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class ExplorerServer(ThreadingHTTPServer):
    def __init__(self, exploration: Exploration, book: RuleBook, port: int) -> None:
        self.exploration, self.book = exploration, book
        try:
            super().__init__((_LOOPBACK_NAMES[0], port), _Handler)
        except OSError as error:
            raise UnabbrError(
                f"Cannot listen on port {port} ({error.strerror}). Choose another with --port."
            ) from error

    @property
    def url(self) -> str:
        return f"http://{_LOOPBACK_NAMES[0]}:{self.server_port}/"

    def view(self, name: str, query: Mapping[str, str]) -> Any:
        """None for a view that does not exist."""
        rules, exploration = self.book.read(), self.exploration
        search, page = query.get("q", ""), max(int(query.get("page") or 0), 0)
        match name:
            case "state":
                listed = [
                    asdict(rule) | {"ends_at": end and end.lemma}
                    for rule in rules.rules
                    for end in [rules.resolve(rule.short, rule.sense)]
                ]
                file = {"file": shown(self.book.location), "can_undo": self.book.can_undo}
                return exploration.summary(rules) | file | {"rules": listed}
            case "pairs":
                low, high = float(query.get("low") or 0), float(query.get("high") or 2)
                return exploration.pairs(
                    rules, low, high, search, int(query.get("notes") or 1), page
                )
            case "lacking":
                return exploration.lacking(rules, search, page)
            case "pair":
                return exploration.detail(rules, int(query["a"]), int(query["b"]))
        return None

    def change(self, request: Any) -> None:
        match request:
            case {"add": {"short": str(short), "sense": str(sense), "to": str() | None as to}}:
                self.book.add(short, sense, to)
            case {"remove": str(name)}:
                self.book.remove(name)
            case {"import": str(text)}:
                self.book.merge(text)
            case {"undo": True}:
                self.book.undo()
            case _:
                raise ValueError


class _Handler(BaseHTTPRequestHandler):
    server: ExplorerServer
    timeout = 30

    def do_GET(self) -> None:
        self._answer(writing=False)

    def do_POST(self) -> None:
        self._answer(writing=True)

    def _answer(self, writing: bool) -> None:
        try:
            if not self._is_our_page(writing):
                self._send_json({"error": f"Open {self.server.url}"}, HTTPStatus.FORBIDDEN)
            elif writing:
                self._write()
            else:
                self._read()
        except UnabbrError as error:
            self._send_json({"error": str(error)}, HTTPStatus.BAD_REQUEST)
        except ValueError, KeyError, OverflowError, RecursionError:
            self._send_json({"error": "The request is malformed."}, HTTPStatus.BAD_REQUEST)

    def _is_our_page(self, writing: bool) -> bool:
        """Another site may point its own name at loopback, or post a form here. Neither passes."""
        host = self.headers.get("Host", "")
        if urlsplit(f"//{host}").hostname not in _LOOPBACK_NAMES:
            return False
        own_origin = self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        return own_origin and (not writing or self.headers.get_content_type() == "application/json")

    def _read(self) -> None:
        url = urlsplit(self.path)
        if file := _FILES.get(url.path):
            self._send(file.read_bytes(), _TYPES[file.suffix])
        elif url.path == f"/{RULES_FILE}":
            self._send(self.server.book.read().to_json().encode(), "application/json")
        elif data := self.server.view(url.path.removeprefix("/api/"), dict(parse_qsl(url.query))):
            self._send_json(data)
        else:
            self._send_json({"error": "There is no such page."}, HTTPStatus.NOT_FOUND)

    def _write(self) -> None:
        size = int(self.headers.get("Content-Length", 0))
        if self.path != "/api/rules" or size < 0:
            raise ValueError
        if size > MAX_BODY_BYTES:
            raise UnabbrError(f"The file is over {MAX_BODY_BYTES >> 20} MB. Import it in parts.")
        self.server.change(json.loads(self.rfile.read(size)))
        self._send_json({})

    def _send_json(self, data: Any, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(json.dumps(data).encode(), "application/json", status)

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        sized = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | sized).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Logs nothing: a search may hold note text."""
