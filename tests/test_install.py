"""`cmake --install`, staged by DESTDIR and then moved to a folder with an awkward name."""

import fcntl
import json
import os
import re
import shlex
import subprocess
import sys

import pytest
from harness import ENVIRONMENT, PROGRAM, pliant
from pliant_post.cli import COMMANDS as POST_COMMANDS

pytestmark = pytest.mark.slow

CALLER = """
#include <pliant.h>
int main(void) {
    int started;
    MPI_Initialized(&started);
    return puts(pliant_version()) < 0;
}
"""


def output_of(*words, cwd=None, **variables):
    environment = {**os.environ, **ENVIRONMENT, **{k: str(v) for k, v in variables.items()}}
    process = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder, build = tmp_path_factory.mktemp("install"), PROGRAM.parent
    if not (build / "cmake_install.cmake").exists():
        pytest.skip("the program is not in its build folder")
    # Naming the component spares the user's install_manifest.txt.
    words = ("--install", build, "--prefix", '/a "b"', "--component", "Unspecified")
    with (build / "cmake_install.cmake").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        output_of("cmake", *words, DESTDIR=folder)
    return (folder / 'a "b"').rename(folder / "it's moved")


def only(prefix, name):
    (path,) = prefix.rglob(name)
    return path


def test_an_example_is_copied_run_plotted_and_read(prefix, tmp_path):
    for name in ("pliant", "pliant-post"):
        (tmp_path / name).symlink_to(prefix / "bin" / name)
    with (prefix / "share/pliant/examples/beam.yaml").open("a") as scene:
        scene.write("# installed\n")
    output_of("./pliant", "example", "beam", cwd=tmp_path)
    assert (tmp_path / "beam/beam.yaml").read_text().endswith("# installed\n")
    output_of("./pliant", "run", "beam/beam.yaml", "--set", "time.end=0.02", cwd=tmp_path)
    (tmp_path / "numpy.py").write_text("raise SystemExit('a file of the user was run')")
    output_of("./pliant-post", "plot", "beam.out", "-o", "plot.png", cwd=tmp_path)
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_python_finds_the_installed_library(prefix):
    code = (
        "import pliant, sys; pliant.Simulation(sys.argv[1]); print(open('/proc/self/maps').read())"
    )
    scene = prefix / "share/pliant/examples/sweep/cantilever.yaml"
    maps = output_of(sys.executable, "-c", code, scene, PYTHONPATH=only(prefix, "dist-packages"))
    assert re.search(rf"{re.escape(str(prefix))}/.*libpliant\.so", maps)


def test_the_example_in_c_builds_by_cmake(prefix, tmp_path):
    output_of(prefix / "bin/pliant", "example", "coupling", "-o", tmp_path)
    output_of("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    output_of("cmake", "--build", "build", cwd=tmp_path)
    assert f"libpliant.so.0 => {prefix}/" in output_of("ldd", tmp_path / "build/raft")


@pytest.mark.parametrize("compiler", ["cc", "c++"])
def test_pkg_config_builds_a_caller(prefix, tmp_path, compiler):
    version = pliant("--version").stdout.removeprefix("pliant ")
    (tmp_path / "caller.c").write_text(CALLER)
    (tmp_path / "plain").symlink_to(prefix)  # pkg-config 0.29 takes no space in a path
    folder = tmp_path / "plain" / only(prefix, "pkgconfig").relative_to(prefix)
    flags = output_of("pkg-config", "--cflags", "--libs", "pliant", PKG_CONFIG_PATH=folder)
    output_of(compiler, "caller.c", *shlex.split(flags), cwd=tmp_path)
    assert output_of(tmp_path / "a.out", LD_LIBRARY_PATH=folder.parent) == version


def test_the_schema_manual_and_licence_are_there(prefix):
    assert json.loads(only(prefix, "scene.schema.json").read_text())["properties"]["bodies"]
    readme = prefix / "share/doc/pliant/README.md"
    links = re.findall(r"\]\(((?:docs/|LICENSE)[^#)]*)", readme.read_text())
    assert "LICENSE" in links
    assert not [link for link in links if not (readme.parent / link).exists()]


@pytest.mark.parametrize(
    ("program", "commands", "option"),
    [
        ("pliant", {"run", "example", "schema"}, "--walltime"),
        ("pliant-post", POST_COMMANDS, "--output"),
    ],
)
def test_the_man_page_has_each_command_with_its_options(prefix, program, commands, option):
    page = only(prefix, f"{program}.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"^\.SS (.*)", page, re.M)) >= set(commands)
    assert re.search(rf"^\.TP\n\.B\n.*{option}", page, re.M)


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("pliant s", "schema sdf subdivide"),
        ("pliant --v", "--version"),
        ("pliant run a.yaml --o", "--output --overwrite"),
        ("pliant example dro", "drop droplet"),
        ("pliant run a", ""),
        ("pliant-post ren", "render"),
        ("pliant-post plot --out", "--output"),
    ],
)
def test_bash_completes(prefix, line, choices):
    script = """
        source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _pliant "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    words = line.split()
    file = prefix / "share/bash-completion/completions" / words[0]
    path = f"{prefix / 'bin'}:{os.environ['PATH']}"
    assert output_of("bash", "-c", script, file, *words, PATH=path) == choices + "\n"
