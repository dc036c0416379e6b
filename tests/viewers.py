"""Starts `pliant-post view`, and looks at it as a page does or through a real browser."""

import json
import os
import re
import socket
import struct
import subprocess
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from urllib.parse import urlsplit

import numpy as np
from harness import ENVIRONMENT, PROGRAM, STARTED

PATIENCE = 60  # seconds
ARRAY_TYPES = {"points": "<f4", "triangles": "<u4", "shades": "u1"}


def start_viewer(*arguments, cwd=None, **variables):
    """The process, with the address that it printed as `url`."""
    process = subprocess.Popen(
        [PROGRAM.with_name("pliant-post"), "view", *map(str, arguments)],
        env={**os.environ, **ENVIRONMENT, "OMP_NUM_THREADS": "1", **variables},
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    STARTED.append(process)
    printed = re.fullmatch(r"Open (\S+)\n", process.stdout.readline())
    assert printed, process.stderr.read()
    process.url = printed[1]
    return process


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


class Relay:
    """As a tunnel: another port, and so many seconds each way. `url` leads through it."""

    def __init__(self, url, delay):
        address = urlsplit(url)
        self.far_end, self.delay = (address.hostname, address.port), delay
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://localhost:{self.listener.getsockname()[1]}{address.path}"
        self.in_background(self.accept)

    @staticmethod
    def in_background(work, *arguments):
        def until_closed():
            with suppress(OSError):
                work(*arguments)

        threading.Thread(target=until_closed, daemon=True).start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        while True:
            ends = self.listener.accept()[0], socket.create_connection(self.far_end)
            for source, sink in (ends, ends[::-1]):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                under_way = SimpleQueue()
                self.in_background(self.take, source, under_way)
                self.in_background(self.deliver, under_way, sink)

    def take(self, source, under_way):
        while data := source.recv(1 << 16):
            under_way.put((time.monotonic() + self.delay, data))
        under_way.put(None)

    def deliver(self, under_way, sink):
        for due, data in iter(under_way.get, None):
            time.sleep(max(0, due - time.monotonic()))
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


class Client:
    """Speaks the page's protocol. It has the newest `status`, `scene` and `state`."""

    def __init__(self, url, gives_receipts=True):
        address = urlsplit(url)
        self.gives_receipts = gives_receipts
        self.status = self.scene = self.state = None
        self.arrays, self.states = {}, []
        self.socket = socket.create_connection((address.hostname, address.port), PATIENCE)
        self.socket.sendall(
            f"GET {address.path}link HTTP/1.1\r\nHost: {address.netloc}\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n".encode()
        )
        self.reader = self.socket.makefile("rb")
        self.greeting = b"".join(iter(self.reader.readline, b"\r\n")).decode()

    def close(self):
        self.reader.close()
        self.socket.close()

    def send_frame(self, first_byte, payload):
        size, mask = len(payload), b"mask"
        length = bytes([128 + size]) if size < 126 else struct.pack("!BH", 128 + 126, size)
        masked = bytes(byte ^ mask[k % 4] for k, byte in enumerate(payload))
        self.socket.sendall(bytes([first_byte]) + length + mask + masked)

    def send(self, command, **values):
        self.send_frame(0x81, json.dumps([command, values]).encode())

    def receive(self):
        first, size = self.reader.read(2)
        if size >= 126:
            size = int.from_bytes(self.reader.read(2 if size == 126 else 8))
        payload = self.reader.read(size)
        if first == 0x89:
            return self.send_frame(0x8A, payload)
        offset = 4 + int.from_bytes(payload[:4], "little")
        message = json.loads(payload[4:offset])
        for name, size in message["sizes"]:
            data, offset = payload[offset : offset + size], offset + size
            self.arrays[name] = np.frombuffer(data, ARRAY_TYPES[name.split()[0]])
        setattr(self, message["kind"], message)
        if message["kind"] == "state":
            self.states.append(message)
            if self.gives_receipts:
                self.send("receipt")
        return None

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (self.status and self.state and condition()):
            assert time.monotonic() < deadline, self.status
            self.receive()
        return self

    def until_phase(self, phase):
        return self.until(lambda: self.status["phase"] == phase)

    def until_step(self, step):
        return self.until(lambda: self.state["step"] == step)

    def points(self, name):
        """Of a surface, in the page's units."""
        surface = next(part["surface"] for part in self.scene["parts"] if part["name"] == name)
        return self.arrays[f"points {surface}"].reshape(-1, 3).astype(float)
