"""The newest messages for the pages, and how each page gets them at the pace of its link."""

import json
import struct
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pliant_post.view.websocket import WebSocket

KINDS = ("status", "scene", "state")  # in the order of sending
MOST_STATES = 60  # in a second


@dataclass(frozen=True, eq=False)
class Message:
    """On the wire: the length of its JSON, that text, and the arrays, which page/link.js names."""

    kind: str
    facts: Mapping[str, Any]
    arrays: Mapping[str, bytes] = field(default_factory=dict)

    def encode(self, known: Mapping[str, bytes]) -> bytes:
        """Without the arrays that the page has already, such as those of a still obstacle."""
        arrays = {name: data for name, data in self.arrays.items() if known.get(name) != data}
        sizes = [(name, len(data)) for name, data in arrays.items()]
        text = json.dumps({"kind": self.kind, "sizes": sizes, **self.facts}).encode()
        return b"".join([struct.pack("<I", len(text)), text, *arrays.values()])


class Board:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.messages: dict[str, Message] = {}

    def post(self, message: Message) -> None:
        with self.changed:
            if message.kind == "scene":
                self.messages.pop("state", None)
            self.messages[message.kind] = message
            self.changed.notify_all()


class Feed:
    """Sends a page what is new on the board.

    States stream without waiting for an answer, so a long link loses none. But only as many as
    fill a round trip may be unanswered, so a narrow link skips states and does not fall behind.
    """

    def __init__(self, board: Board, link: WebSocket) -> None:
        self.board, self.link = board, link
        self.credit = 3 + round(MOST_STATES * min(link.round_trip(), 1))
        self.sent: dict[str, Message] = {}
        self.is_open = True

    def note_receipt(self) -> None:
        with self.board.changed:
            self.credit += 1
            self.board.changed.notify_all()

    def close(self) -> None:
        with self.board.changed:
            self.is_open = False
            self.board.changed.notify_all()

    def next_message(self) -> Message | None:
        with self.board.changed:
            while self.is_open:
                for kind in KINDS if self.credit else KINDS[:-1]:
                    message = self.board.messages.get(kind)
                    if message is not None and message is not self.sent.get(kind):
                        self.credit -= kind == "state"
                        return message
                self.board.changed.wait()
        return None

    def run(self) -> None:
        with suppress(OSError):
            while message := self.next_message():
                if message.kind == "scene":
                    self.sent.pop("state", None)
                last = self.sent.get("state") if message.kind == "state" else None
                self.link.send(message.encode(last.arrays if last else {}))
                self.sent[message.kind] = message
