"""The HTTP server behind which the scripted model sits."""

import contextlib
import json
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .script import Json


@dataclass(frozen=True)
class Post:
    path: str
    headers: dict[str, str]
    """Names are in lower case."""
    body: Json


Response = Json | Iterable[Json] | None
"""A JSON document, a stream of server-sent events, or "not found"."""


def serve(respond: Callable[[Post], Response]) -> ThreadingHTTPServer:
    """Starts a server on a free loopback port."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            response = respond(Post(self.path, {name.lower(): value for name, value in self.headers.items()}, body))
            with contextlib.suppress(ConnectionError):  # The harness may have been interrupted.
                if response is None:
                    self.send_error(404)
                elif isinstance(response, dict):
                    self.send("application/json", json.dumps(response))
                else:
                    self.send("text/event-stream", "".join(map(_frame, response)))

        def send(self, content_type: str, text: str) -> None:
            self.send_response(200)
            self.send_header("content-type", content_type)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    return server


def _frame(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
