"""Runs the built program as a user would, and reads what it leaves."""

import contextlib
import csv
import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
import yaml

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("PLIANT", ROOT / "build" / "pliant")).resolve()

SESSIONS = tempfile.TemporaryDirectory(prefix="pliant-")

# More ranks and threads than cores, as any user, with a quick start-up on one machine.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_ess_singleton_isolated": "1",
    # MPI would list the PCI devices and graphics cards, for an eighth of a small run's time.
    "HWLOC_COMPONENTS": "-linuxio,-pci",
    "HWLOC_PLUGINS_PATH": "",
    # Lone ranks all claim one session folder, so each of pytest's workers needs its own.
    "OMPI_MCA_orte_tmpdir_base": SESSIONS.name,
    "OMP_WAIT_POLICY": "passive",
    "XDG_CACHE_HOME": SESSIONS.name,  # for reduced bodies' bases
}


STARTED = []


def start(*arguments, ranks=1, threads=1, cwd=None, env=None, **options):
    """Start one command in a process group of its own, and leave it running."""
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    process = subprocess.Popen(
        [*launcher, PROGRAM, *map(str, arguments)],
        env={**os.environ, **ENVIRONMENT, "OMP_NUM_THREADS": str(threads), **(env or {})},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )
    STARTED.append(process)
    return process


def family_of(pid):
    """A process and all below it. A launcher's last one is a rank."""
    family = [pid]
    with contextlib.suppress(OSError):
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            family += family_of(int(child))
    return family


def kill(process):
    """As a node that fails: a launcher and its ranks at once."""
    for pid in family_of(process.pid) if process.poll() is None else []:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def finish(process, expect=0):
    """Wait for a started command, check its exit code, and return it with what it printed."""
    stdout, stderr = process.communicate(timeout=300)
    assert expect in (None, process.returncode), stdout + stderr
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def pliant(*arguments, expect=0, **options):
    """Run one command to its end. Tests crowd the cores on purpose, so that warning is left out."""
    process = finish(start(*arguments, **options), expect)
    process.stderr = re.sub(r"warning: \d+ threads of .*\n", "", process.stderr)
    return process


def error_of(*arguments, expect=2, **options):
    """Run a command that must fail with exactly one message, and return that message."""
    process = pliant(*arguments, expect=expect, **options)
    errors = [line for line in process.stderr.splitlines() if line.startswith("error: ")]
    assert len(errors) == 1, process.stderr
    assert "PETSC ERROR" not in process.stderr
    return errors[0]


def write_scene(folder, scene, name="scene.yaml"):
    """Save a scene, given as text or as a dictionary."""
    path = folder / name
    text = scene if isinstance(scene, str) else yaml.safe_dump(scene, sort_keys=False)
    path.write_text(text, encoding="utf-8")
    return path


def check(folder, scene, *arguments, **options):
    """What `pliant check --json` says of a scene."""
    process = pliant("check", write_scene(folder, scene), "--json", *arguments, **options)
    return json.loads(process.stdout)


def run(folder, scene, *arguments, **options):
    """Run a scene into a new folder of results."""
    out = folder / f"run{len(list(folder.glob('run*.out')))}.out"
    process = pliant("run", write_scene(folder, scene), "-o", out, *arguments, **options)
    return Results(out, process.stdout + process.stderr)


class Results:
    """A folder of results, and the log of the run that made it."""

    def __init__(self, folder, log=""):
        self.folder = folder
        self.log = log
        self.summary = json.loads((folder / "summary.json").read_text())
        self.frames = sorted((folder / "frames").glob("*.h5"))
        with (folder / "history.csv").open(newline="") as file:
            names, *rows = csv.reader(file)
        table = np.array([[float(cell or "nan") for cell in row] for row in rows])
        self.history = dict(zip(names, table.T, strict=True))

    def vector(self, prefix):
        """The history's columns PREFIXx, PREFIXy and PREFIXz, one row for each time."""
        return np.stack([self.history[prefix + axis] for axis in "xyz"], axis=1)

    def mesh(self, path):
        with h5py.File(self.folder / "mesh.h5") as file:
            return file[path][...]

    def field(self, path, frame=-1):
        with h5py.File(self.frames[frame]) as file:
            return file[path][...]

    def frame_times(self):
        times = []
        for frame in self.frames:
            with h5py.File(frame) as file:
                times.append(float(file.attrs["time"]))
        return np.array(times)
