"""The server's side of a WebSocket (RFC 6455), as far as the page needs one."""

import base64
import hashlib
import socket
import struct
import threading
import time
from contextlib import suppress
from typing import IO

HANDSHAKE_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
BINARY, CLOSE, PING, PONG = 2, 8, 9, 10
FINAL = MASKED = 0x80
LONGEST_COMMAND = 4096  # bytes


def handshake_answer(key: str) -> str:
    digest = hashlib.sha1((key + HANDSHAKE_SUFFIX).encode(), usedforsecurity=False).digest()
    return base64.b64encode(digest).decode()


class WebSocket:
    """One thread may receive while others send. The end of the connection is an OSError."""

    def __init__(self, connection: socket.socket, reader: IO[bytes]) -> None:
        self.connection, self.reader = connection, reader
        self.sending = threading.Lock()

    def send(self, payload: bytes, opcode: int = BINARY) -> None:
        size = len(payload)
        if size < 126:
            head = struct.pack("!BB", FINAL | opcode, size)
        elif size < 1 << 16:
            head = struct.pack("!BBH", FINAL | opcode, 126, size)
        else:
            head = struct.pack("!BBQ", FINAL | opcode, 127, size)
        with self.sending:
            self.connection.sendall(head + payload)

    def read(self, size: int) -> bytes:
        data = self.reader.read(size)
        if len(data) < size:
            raise ConnectionError("the page has gone")
        return data

    def read_frame(self, room: int) -> tuple[bool, int, bytes]:
        """Whether it ends its message, its opcode, and its payload."""
        first, second = self.read(2)
        size = second & ~MASKED
        if size >= 126:
            size = int.from_bytes(self.read(2 if size == 126 else 8))
        if size > room or not second & MASKED:
            raise ConnectionError("this is not a command of the page")
        mask = self.read(4)
        payload = bytes(byte ^ mask[k % 4] for k, byte in enumerate(self.read(size)))
        return bool(first & FINAL), first & 0x0F, payload

    def receive(self) -> bytes:
        message = b""
        while True:
            is_final, opcode, payload = self.read_frame(LONGEST_COMMAND - len(message))
            if opcode == CLOSE:
                self.send(payload[:2], CLOSE)
                raise ConnectionError("the page has closed")
            if opcode == PING:
                self.send(payload, PONG)
            elif opcode != PONG:
                message += payload
                if is_final:
                    return message

    def round_trip(self) -> float:
        """In seconds. The page says nothing until it is spoken to, so the next frame answers."""
        start = time.monotonic()
        self.send(b"", PING)
        self.read_frame(LONGEST_COMMAND)
        return time.monotonic() - start

    def close(self) -> None:
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
