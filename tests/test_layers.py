"""The architecture: what each folder of src/ may include, and what it must know nothing of."""

import re
from pathlib import Path

import pytest
from harness import ROOT

# A folder includes only itself and those before it. That alone keeps physics out of mesh, parallel
# and io, and the integrators out of scene, model and contact.
ORDER = (
    *("base", "geometry", "mesh", "meshing", "parallel", "io", "physics", "scene", "model"),
    *("contact", "solve", "output", "run", "cli"),
)

# How each subject shows in C: by a header, or by a name that some other header brought along.
SIGNS = {
    "MPI": r'<mpi\.h>|\bMPI_[A-Z]|"(parallel|io)/',
    "PETSc": r"<(petsc|slepc)|\b(Petsc[A-Z]|PETSC_|KSP|(Mat|Vec|PC)(Create|Set|Get))",
    "METIS": r"<metis\.h>|\bMETIS_",
    "HDF5": r"<(hdf5|H5)|\bH5[A-Z]|\bhid_t\b",
    "YAML": r"<libfyaml|\bfy_[a-z]",
    "files": r'"(io/|mesh/formats/|base/file\.h)|\b(FILE|fopen|fread|fwrite)\b',
    "OpenMP": r"<omp\.h>|\bomp_[a-z]|#\s*pragma\s+omp\b|_Pragma\s*\(\s*\"omp\b",
}

SERIAL = ("MPI", "PETSc", "METIS", "HDF5")
KNOWS_NOTHING_OF = {
    "base": (*SERIAL, "YAML"),
    "geometry": (*SERIAL, "YAML", "files"),
    "mesh": (*SERIAL, "YAML"),
    "meshing": (*SERIAL, "YAML"),
    "parallel": ("HDF5", "YAML"),
    "io": ("YAML",),
    "physics": (*SERIAL, "YAML", "files"),
    "scene": SERIAL,
    "model": ("HDF5", "YAML"),
    "contact": ("HDF5", "YAML"),
    "solve": ("HDF5", "YAML", "files"),
}

THREADED_LOOP = "base/loop.c"
PUBLIC_HEADER = "pliant.h"

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')
COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|("(\\.|[^"\\])*"|'(\\.|[^'\\])*')""", re.S)


def without_comments(text):
    """The same lines, less their comments."""
    return COMMENT_OR_LITERAL.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)


def may_include(folder, quote, header):
    parts = Path(header).parts
    home = "run" if header == PUBLIC_HEADER else parts[0]
    if home not in ORDER:
        return quote == "<"
    return ".." not in parts and ORDER.index(home) <= ORDER.index(folder)


def violations(name, text):
    """What breaks the rules in a file, whose name starts from src/."""
    folder = Path(name).parts[0]
    if folder not in ORDER:
        return [f"{name}: {folder} has no place in the order of folders"]
    foreign = KNOWS_NOTHING_OF.get(folder, ()) + (() if name == THREADED_LOOP else ("OpenMP",))
    found = []
    for number, line in enumerate(without_comments(text).splitlines(), 1):
        include = INCLUDE.match(line)
        if include and not may_include(folder, *include.groups()):
            found.append(f"{name}:{number}: may not include {include[2]}")
        else:
            known = (subject for subject in foreign if re.search(SIGNS[subject], line))
            found += [f"{name}:{number}: must know nothing of {subject}" for subject in known]
    return found


def test_the_source_keeps_to_its_layers():
    source = ROOT / "src"
    files = {str(path.relative_to(source)): path for path in sorted(source.rglob("*.[ch]"))}
    assert THREADED_LOOP in files
    found = [
        violation
        for name, path in files.items()
        for violation in violations(name, path.read_text(encoding="utf-8"))
    ]
    assert not found, "\n".join(found)


def test_the_post_processing_keeps_to_its_layers():
    order = ["drawing", "hair", "plot", "render", "export", "report", "scaling", "view", "study"]
    package = ROOT / "postproc/pliant_post"
    for path in package.rglob("*.py"):
        home = path.relative_to(package).parts[0]
        allowed = order[: order.index(home) + 1] if (package / home).is_dir() else []
        used = re.findall(r"(?:from|import) pliant_post\.(\w+)", path.read_text(encoding="utf-8"))
        assert set(used) & set(order) <= set(allowed), path


def test_the_architecture_page_names_files_that_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    named = re.findall(r"`([\w/]+(?:\.[ch]|/))`", page)
    assert "model.h" in named
    homes = [ROOT / folder for folder in ("src", "include", "postproc", "cmake")]
    paths = [f"{path}{'/' * path.is_dir()}" for home in homes for path in (home, *home.rglob("*"))]
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []


def test_the_public_header_includes_no_private_one():
    lines = (ROOT / "include" / PUBLIC_HEADER).read_text(encoding="utf-8").splitlines()
    includes = [match.groups() for match in map(INCLUDE.match, lines) if match]
    assert includes
    assert all(quote == "<" and Path(header).parts[0] not in ORDER for quote, header in includes)


@pytest.mark.parametrize(
    ("name", "line", "complaint"),
    [
        ("model/a.c", '#include "solve/newton.h"', "may not include solve/newton.h"),
        ("model/a.c", "#  include <solve/newton.h>", "may not include solve/newton.h"),
        ("model/a.c", '#include "../solve/newton.h"', "may not include ../solve/newton.h"),
        ("model/a.c", '#include "base/../run/a.h"', "may not include base/../run/a.h"),
        ("io/a.h", '#include "physics/kernel.h"', "may not include physics/kernel.h"),
        ("solve/a.c", '#include "pliant.h"', "may not include pliant.h"),
        ("physics/solid/a.c", '#include "parallel/team.h"', "must know nothing of MPI"),
        ("mesh/a.c", "MPI_Barrier(comm);", "must know nothing of MPI"),
        ("geometry/a.c", "#include <petscvec.h>", "must know nothing of PETSc"),
        ("physics/a.c", 'log = fopen("//a", "w");', "must know nothing of files"),
        ("solve/a.c", "H5Fclose(file);", "must know nothing of HDF5"),
        ("base/scope.c", "#pragma omp parallel for", "must know nothing of OpenMP"),
        ("cli/a.c", '_Pragma("omp simd")', "must know nothing of OpenMP"),
    ],
)
def test_a_violation_is_caught(name, line, complaint):
    assert violations(name, f"/* two\nlines */\n{line}\n") == [f"{name}:3: {complaint}"]


def test_a_new_folder_must_take_a_place_in_the_order():
    assert violations("extras/a.c", "") == [
        "extras/a.c: extras has no place in the order of folders"
    ]


def test_a_comment_may_speak_of_anything():
    assert not violations("physics/a.c", '// MPI_Allreduce sums it\n/*\n#include "cli/a.h"\n*/')
