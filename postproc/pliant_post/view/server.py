"""Serves the page and its link, on loopback, to whoever has the token."""

import hmac
import re
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from pliant_post.errors import BadInput
from pliant_post.view.board import Board, Feed
from pliant_post.view.page_commands import Command, read_command
from pliant_post.view.websocket import WebSocket, handshake_answer

LOOPBACK = "127.0.0.1"
# With any port, since a tunnel's may differ. Another name means that some site has pointed it here.
LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
PAGE = Path(__file__).with_name("page")
TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
REFUSAL = b"Open the whole address that pliant-post view printed. Each run has a new one.\n"


class Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int, board: Board, obey: Callable[[Command], None]) -> None:
        self.board, self.obey = board, obey
        self.token = secrets.token_hex(16)
        self.files = {path.name: path for path in PAGE.iterdir() if path.suffix in TYPES}
        super().__init__((LOOPBACK, port), Handler)
        self.port: int = self.server_address[1]
        self.url = f"http://{LOOPBACK}:{self.port}/{self.token}/"


class Handler(BaseHTTPRequestHandler):
    """The token is the first folder of the path, so the page's relative addresses all have it."""

    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def log_message(self, format: str, *arguments: Any) -> None:
        """Says nothing, which keeps the token out of logs."""

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def answer(
        self, status: HTTPStatus, body: bytes, kind: str = "text/plain", **more: str
    ) -> None:
        self.send_response(status)
        content = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (HEADERS | content | more).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def is_allowed(self, token: str) -> bool:
        host = self.headers.get("Host", "")
        return (
            hmac.compare_digest(token.encode(), self.server.token.encode())
            and LOCAL_HOST.fullmatch(host) is not None
            and self.headers.get("Origin") in (None, f"http://{host}")
        )

    def do_GET(self) -> None:
        token, slash, name = self.path.partition("?")[0].removeprefix("/").partition("/")
        if not self.is_allowed(token):
            self.answer(HTTPStatus.FORBIDDEN, REFUSAL)
        elif not slash:
            self.answer(HTTPStatus.FOUND, b"", Location=f"/{token}/")
        elif name == "link" and "Sec-WebSocket-Key" in self.headers:
            self.converse(self.open_link())
        elif path := self.server.files.get(name or "index.html"):
            self.answer(HTTPStatus.OK, path.read_bytes(), TYPES[path.suffix])
        else:
            self.answer(HTTPStatus.NOT_FOUND, b"There is no such page.\n")

    def open_link(self) -> WebSocket:
        self.send_response(HTTPStatus.SWITCHING_PROTOCOLS)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header(
            "Sec-WebSocket-Accept", handshake_answer(self.headers["Sec-WebSocket-Key"])
        )
        self.end_headers()
        self.close_connection = True
        self.connection.settimeout(None)
        return WebSocket(self.connection, self.rfile)

    def converse(self, link: WebSocket) -> None:
        """Until the page goes, or says what no page would."""
        feed = Feed(self.server.board, link)
        threading.Thread(target=feed.run, daemon=True).start()
        self.server.obey(Command("join", feed))
        try:
            while True:
                command = read_command(link.receive(), feed)
                if command.name == "receipt":
                    feed.note_receipt()
                else:
                    self.server.obey(command)
        finally:
            self.server.obey(Command("leave", feed))
            feed.close()
            link.close()


@contextmanager
def serving(port: int, board: Board, obey: Callable[[Command], None]) -> Iterator[Server]:
    try:
        server = Server(port, board, obey)
    except OSError as error:
        cure = "choose another, or leave --port out"
        raise BadInput(f"cannot listen on port {port}: {error.strerror}; {cure}") from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
