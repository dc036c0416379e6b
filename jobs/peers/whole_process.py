"""The wall time and the memory of a command, with all the processes that it starts."""

import re
import shlex
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from contestants import BenchmarkError, Measurement

POLL_SECONDS = 0.02


def process_ids() -> set[int]:
    return {int(path.name) for path in Path("/proc").iterdir() if path.name.isdigit()}


def status_number(process: int, key: str) -> int | None:
    """None once the process has ended."""
    try:
        status = Path(f"/proc/{process}/status").read_bytes()
    except OSError:
        return None
    found = re.search(rf"^{key}:\s*(\d+)".encode(), status, re.MULTILINE)
    return int(found[1]) if found else None


def watch(root: int, ended: threading.Event, peaks_kb: dict[int, int]) -> None:
    """The kernel keeps each peak, so only what grows after the last look is missed.

    getrusage would give the largest process alone.
    """
    family, parents = {root}, dict[int, int | None]()
    while not ended.is_set():
        parents = {p: parents.get(p) or status_number(p, "PPid") for p in process_ids()}
        family |= {process for process, parent in parents.items() if parent in family}
        for process in family:
            # The last reading and not the largest: before its exec, a child has its parent's.
            if peak := status_number(process, "VmHWM"):
                peaks_kb[process] = peak
        ended.wait(POLL_SECONDS)


def measure(command: Sequence[object], environment: Mapping[str, str], folder: Path) -> Measurement:
    """Runs it in the folder."""
    words = [str(word) for word in command]
    if not shutil.which(words[0]):
        raise BenchmarkError(f"cannot find {words[0]}")
    ended, peaks_kb = threading.Event(), dict[int, int]()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        watcher = threading.Thread(target=watch, args=(process.pid, ended, peaks_kb), daemon=True)
        watcher.start()
        code = process.wait()
        seconds = time.perf_counter() - start
        ended.set()
        watcher.join()
        if code != 0:
            log.seek(0)
            raise BenchmarkError(f"{shlex.join(words)} failed:\n{log.read()}")
    peaks_mb = [peak / 1024 for peak in peaks_kb.values()]
    return Measurement(seconds, sum(peaks_mb), details={"peak_memory_mb": peaks_mb})
