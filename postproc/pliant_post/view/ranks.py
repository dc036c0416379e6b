"""Starts the processes that run a scene, and gives each the same orders.

They are apart from the server so that it answers during a long step, can end one, and outlives a
crash. Each rank waits on a socket of its own, so a paused scene takes no time of the CPU.
"""

import shutil
import socket
import sys
from collections.abc import Callable
from contextlib import chdir, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from subprocess import DEVNULL, STDOUT, Popen, TimeoutExpired
from typing import Any

from pliant_post.errors import Failure
from pliant_post.programs import first_complaint

GLANCE = 0.05  # seconds between calls of `meanwhile`
GRACE = 0.5  # seconds for idle ranks to end by themselves
LAST_GRACE = 3  # seconds for mpirun to end the others
WORKER = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from pliant_post.view.worker import main; main(sys.argv[1])"
)


def launcher(count: int) -> list[str]:
    if count == 1:
        return []
    if not shutil.which("mpirun"):
        raise Failure("--ranks needs mpirun, which is not on the PATH")
    return ["mpirun", "-n", str(count)]


class Ranks:
    def __init__(self, count: int, private_folder: Path, meanwhile: Callable[[], None]) -> None:
        self.count, self.meanwhile = count, meanwhile
        self.connections: list[Connection] = []
        self.log = private_folder / "ranks.log"
        address = private_folder / "orders"
        address.unlink(missing_ok=True)
        self.listener = socket.socket(socket.AF_UNIX)
        with chdir(private_folder):  # since a socket's path may have only 107 bytes
            self.listener.bind(address.name)
        self.listener.listen(count)
        # In a session of its own, so that Ctrl-C reaches the server alone.
        with self.log.open("wb") as log:
            self.process = Popen(
                [*launcher(count), sys.executable, "-c", WORKER, address, *sys.path],
                stdin=DEVNULL,
                stdout=log,
                stderr=STDOUT,
                start_new_session=True,
            )

    def crash(self) -> Failure:
        self.close()
        reason = first_complaint(self.log.read_text(errors="replace").replace("-----", ""))
        return Failure(f"the solver ended with status {self.process.returncode}: {reason}")

    def wait_for(self, sources: list[Any]) -> list[Any]:
        while not (ready := wait(sources, GLANCE)):
            if self.process.poll() is not None:
                raise self.crash()
            self.meanwhile()
        return ready

    def ask(self, order: str, *arguments: Any) -> Any:
        """Calls a method of every rank's Worker, and gives rank 0's answer."""
        while len(self.connections) < self.count:
            self.wait_for([self.listener])
            self.connections.append(Connection(self.listener.accept()[0].detach()))
        result, pending = None, list(self.connections)
        try:
            for connection in pending:
                connection.send((order, arguments))
            while pending:
                connection = self.wait_for(pending)[0]
                pending.remove(connection)
                answer = connection.recv()
                if isinstance(answer, Failure):
                    raise answer
                result = result if answer is None else answer
        except (EOFError, ConnectionError):
            raise self.crash() from None
        return result

    def close(self) -> None:
        """A rank ends when its orders do, unless it is in a step."""
        self.listener.close()
        for connection in self.connections:
            connection.close()
        for seconds, end in ((GRACE, self.process.terminate), (LAST_GRACE, self.process.kill)):
            with suppress(TimeoutExpired):
                self.process.wait(seconds)
            end()
        self.process.wait()
