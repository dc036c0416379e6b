"""`pliant example`."""

import re
import shlex

import pytest
from examples import EXAMPLES
from harness import ROOT, error_of, pliant

INPUT = ROOT / "input"
FOLDERS = ["coupling", "shot", "sweep"]


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def test_each_example_is_listed_once_with_a_sentence():
    rows = re.findall(r"^  (\S+) +(\w.{15,120}\.)$", pliant("example", ranks=2).stdout, re.M)
    assert [name for name, _ in rows] == sorted([*EXAMPLES, *FOLDERS])
    assert ("hair", "1,000 hairs fall about a head, which then turns to and fro.") in rows


def test_a_scene_comes_with_exactly_its_meshes(tmp_path):
    for name, path in EXAMPLES.items():
        pliant("example", name, cwd=tmp_path)
        needed = {path.name, *re.findall(r"meshes/[\w.]+\w", path.read_text())}
        assert files_in(tmp_path / name) == {file: (INPUT / file).read_bytes() for file in needed}


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_comes_whole_and_says_how_to_run_it(tmp_path, name):
    said = pliant("example", name, "-o", tmp_path).stdout
    assert files_in(tmp_path) == {k: v for k, v in files_in(INPUT / name).items() if "/" not in k}
    assert said.endswith((INPUT / name / "README.md").read_text())


def test_the_command_that_it_suggests_runs_the_copy(tmp_path):
    said = pliant("example", "paper", "-o=-it's <my> $1/copy", cwd=tmp_path, ranks=2).stdout
    program, *words = shlex.split(said.splitlines()[-1])
    assert program == "pliant"
    pliant(*words, "--set", "time.end=1e-3", cwd=tmp_path)
    assert (tmp_path / "paper.out" / "results.xdmf").exists()


def test_scenes_share_a_mesh_but_nothing_is_replaced(tmp_path):
    pliant("example", "drop", "-o", tmp_path)
    pliant("example", "pile", "-o", tmp_path)
    (tmp_path / "meshes/ring.msh").write_text("mine")
    before = files_in(tmp_path)
    assert "drop.yaml is there already" in error_of("example", "drop", "-o", tmp_path, ranks=2)
    assert "ring.msh is there already" in error_of("example", "heap", "-o", tmp_path)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("curtian", "did you mean 'curtain'"),
        ("meshes", "lists no 'meshes'"),
        ("../input/beam", "lists no"),
        ("-o here", "name the example"),
        ("beam -o file/below", "cannot make the folder file"),
    ],
)
def test_faults(tmp_path, words, cause):
    (tmp_path / "file").touch()
    assert cause in error_of("example", *words.split(), cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
