"""The manual's commands work, its scenes pass, and its links lead somewhere.

With MANUAL_IN_FULL set, as by jobs/manual_check, slow commands run too, and none is cut short.
"""

import functools
import itertools
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys

import jsonschema
import meshio
import pytest
import yaml
from harness import ENVIRONMENT, PROGRAM, ROOT, STARTED, Results, check, pliant
from manual import (
    PAGES,
    SHELL,
    anchors_of,
    blocks_of,
    commands_of,
    links_of,
    prose_of,
    saved_name,
    text_of,
)
from pliant_post import cli

IN_FULL = bool(os.environ.get("MANUAL_IN_FULL"))
SLOW_COMMANDS = {"mesh", "sdf", "render", "report"}
OF_ANY_RESULTS = {"plot", "render", "report", "export"}
ENDLESS_COMMANDS = {"view"}
# The other examples have their own tests.
QUICK_SCENES = {f"input/{name}.yaml" for name in ("beam", "flag", "fork", "shot/preview")}

each_page = pytest.mark.parametrize("page", PAGES.values(), ids=PAGES.keys())


def pages_that(have):
    pages = {name: page for name, page in PAGES.items() if have(page)}
    return pytest.mark.parametrize("page", pages.values(), ids=pages.keys())


def shell(script, folder):
    """What a user would see, who has the programs on the PATH."""
    variables = {"OMP_NUM_THREADS": "1", "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    process = subprocess.Popen(
        ["bash", "-ec", script],
        cwd=folder,
        env=os.environ | ENVIRONMENT | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    STARTED.append(process)
    printed, _ = process.communicate(timeout=None if IN_FULL else 600)
    assert process.returncode == 0, f"{script}\n{printed}"
    return printed


@functools.cache
def help_of(*words):
    return pliant(*words, "--help").stdout


def pliant_commands():
    return re.findall(r"^  ([a-z]+) ", help_of(), re.MULTILINE)


def post_parser(name):
    parser = cli.Parser(prog=f"pliant-post {name}")
    cli.load_command(name).add_arguments(parser)
    return parser


def mentions(text, word):
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text)


# The tutorial


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The folder of someone who has followed it, and saw what it shows."""
    folder, printed = tmp_path_factory.mktemp("tutorial"), ""
    for language, text in blocks_of(PAGES["tutorial"]):
        if language == "yaml":
            (folder / saved_name(text)).write_text(text, encoding="utf-8")
        elif language in SHELL:
            printed = shell(text, folder)
            assert "warning" not in printed
        else:
            for line in text.splitlines():
                pattern = ".*".join(map(re.escape, line.split("...")))
                assert re.search(f"^{pattern}$", printed, re.MULTILINE), (line, printed)
    return folder


@pytest.mark.slow
def test_the_tutorial_gives_what_it_says(tutorial):
    page = text_of(PAGES["tutorial"])
    theory = 3 * 1000 * 9.81 / (2 * 1e9 * 0.05**2)
    linear, quadratic = (Results(tutorial / name).history for name in ("beam.out", "quadratic.out"))
    for sag in (theory, -linear["tip.uz"][-1], -quadratic["tip.uz"][-1]):
        assert f"{1000 * sag:.2f} mm" in page
    assert quadratic["tip.uz"][-1] == pytest.approx(-theory, rel=0.02)
    assert linear["wall.fz"][-1] == pytest.approx(2.5 * 9.81, rel=1e-3)

    drape = Results(tutorial / "drape.out")
    assert drape.frame_times() == pytest.approx([0.04 * k for k in range(16)])
    assert drape.history["ball.fz"][-8:].mean() == pytest.approx(0.34**2 * 0.2 * 9.81, rel=0.1)
    for name in ("beam-plot.png", "sag.png", "drape.mp4", "drape-report.html"):
        assert (tutorial / name).stat().st_size > 5000


# The commands of all pages


def check_script(command):
    """Scripts install packages and build before they read options, so their source is asked."""
    script = ROOT / command.program
    assert script.is_file(), command
    assert command.before or os.access(script, os.X_OK), command
    files = [script, *script.parent.glob(f"{script.name}.py")]
    files += {
        "jobs/benchmark": (ROOT / "jobs/peers").glob("*.py"),
        "jobs/scaling": [ROOT / "postproc/pliant_post/study/command.py"],
        "jobs/shell_study": [ROOT / "jobs/studies.py"],
        "jobs/rod_study": [ROOT / "jobs/studies.py"],
    }.get(command.program, [])
    source = "".join(map(text_of, files))
    if command.program == "jobs/slurm.sh":
        source += help_of("run")
    if command.program in ("tests/run.sh", "jobs/manual_check"):
        source += " -k -x "  # pytest's
    for option in command.options:
        assert mentions(source, option), f"{command}: {option}"


def check_pliant(command):
    name, *words = command.own_words
    if name.startswith("-"):
        for word in command.words:
            assert pliant(word).stdout
    elif command.options:
        # The help comes after all else has been parsed. Values are judged only when they are used.
        help_of(name, *(word if word.startswith("-") else "VALUE" for word in words))
    else:
        assert name in pliant_commands()


def check_post(command):
    name, *words = command.words
    assert name in cli.COMMANDS or name == "--help"
    if command.is_synopsis:
        for option in command.options:
            assert mentions(post_parser(name).format_help(), option), f"{command}: {option}"
    elif "--help" not in command.words:
        post_parser(name).parse_args(words)


def check_command(command):
    {"pliant": check_pliant, "pliant-post": check_post}.get(command.program, check_script)(command)
    for word in command.words:
        if re.fullmatch(r"(input|jobs|tests)/[\w/.-]+(?<!\.out)", word):
            assert (ROOT / word).exists(), f"{command}: {word}"


def may_run(command):
    if command.program not in ("pliant", "pliant-post") or command.is_synopsis:
        return False
    name = command.words[0]
    is_local = not command.before or command.before[:2] == ("mpirun", "-n")
    is_local &= not any(word.startswith(("/", "..")) or "$" in word for word in command.words)
    scenes = {word for word in command.words if re.fullmatch(r"(input|jobs)/.*\.yaml", word)}
    is_quick = name not in SLOW_COMMANDS and scenes <= QUICK_SCENES
    return is_local and name not in ENDLESS_COMMANDS and (is_quick or IN_FULL)


def inputs_of(command):
    """The words between the command's name and its first option, and any checkpoint."""
    words = itertools.takewhile(lambda word: not word.startswith("-"), command.words[1:])
    sources = [word for before, word in itertools.pairwise(command.words) if before == "--from"]
    return [] if command.words[0] == "example" else [*words, *sources]


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory):
    """Stand-ins for the reader's own scene, surface and results, by their names in the manual."""
    folder = tmp_path_factory.mktemp("reader")
    for name in ("scene.yaml", "part.yaml"):
        shutil.copy(ROOT / "input/beam.yaml", folder / name)
    shutil.copy(ROOT / "input/meshes/pumpkin.obj", folder / "rock.obj")
    meshio.read(folder / "rock.obj").write(folder / "part.stl")
    pliant("run", "scene.yaml", "--set", "time.end=0.08", "-o", "results", cwd=folder)
    return folder


def prepare_folder(folder, page, readers_files):
    shutil.copytree(readers_files, folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "input", folder / "input", ignore=shutil.ignore_patterns("*.out"))
    for language, text in blocks_of(page):
        if language == "yaml" and saved_name(text):
            (folder / saved_name(text)).write_text(text, encoding="utf-8")


@pytest.mark.slow
@pages_that(lambda page: page.stem != "tutorial" and commands_of(page))
def test_commands_work(tmp_path, page, readers_files):
    """In a page's order, each is parsed, and is run if what it reads is there by then."""
    prepare_folder(tmp_path, page, readers_files)
    for command in commands_of(page):
        check_command(command)
        if not may_run(command):
            continue
        name, inputs = command.words[0], [tmp_path / word for word in inputs_of(command)]
        for path in inputs:
            if (
                name in OF_ANY_RESULTS
                and re.fullmatch(r"\w+\.out", path.name)
                and not path.exists()
            ):
                shutil.copytree(tmp_path / "results", path)
        if all(path.exists() for path in inputs):
            print(command)
            is_cut = name == "run" and not IN_FULL and "--" not in command.words
            shell(f"{command} --set time.end=1e-4" if is_cut else str(command), tmp_path)


def test_every_command_and_option_is_described():
    manual, running = "".join(map(text_of, PAGES.values())), text_of(PAGES["running"])
    helps = {f"pliant {name}": help_of(name) for name in pliant_commands()}
    helps |= {f"pliant-post {name}": post_parser(name).format_help() for name in cli.COMMANDS}
    for command, text in helps.items():
        assert mentions(running, command), f"docs/running.md does not list {command}"
        for option in re.findall(r"^  (?!-\w[ ,])(--[\w-]+)", text, re.MULTILINE):
            assert mentions(manual, option), f"no page describes {command} {option}"


# Scenes, source and messages


def scenes_of(page):
    """The blocks that need nothing else."""
    texts = [text for language, text in blocks_of(page) if language == "yaml"]
    whole = [text for text in texts if re.search(r"(?ms)^bodies:.*^(time|stages):", text)]
    return [text for text in whole if "..." not in text]


@pages_that(scenes_of)
def test_whole_scenes_pass_the_check(tmp_path, page):
    for scene in scenes_of(page):
        assert check(tmp_path, scene)["bodies"].keys() == yaml.safe_load(scene)["bodies"].keys()


def test_parts_of_scenes_have_no_unknown_key():
    schema = json.loads(pliant("schema").stdout)
    maps = [
        jsonschema.Draft7Validator({**part, "definitions": schema["definitions"]})
        for part in [schema, *schema["definitions"].values()]
    ]

    def knows(validator, part):
        errors = {error.validator for error in validator.iter_errors(part)}
        is_its_key = part.keys() <= validator.schema.get("properties", {}).keys()
        return is_its_key and not errors & {"additionalProperties", "propertyNames", "enum"}

    blocks = [block for page in PAGES.values() for block in blocks_of(page)]
    texts = "".join(text for language, text in blocks if language == "yaml")
    parts = re.findall(r"^\w.*\n(?: .*\n)*", texts.replace(", ...", ""), re.MULTILINE)
    assert len(parts) > 50
    for part in parts:
        assert any(knows(validator, yaml.safe_load(part)) for validator in maps), part
    assert not any(knows(validator, {"time": {"stpe": 1}}) for validator in maps)


def sources_of(page, language, start):
    return [text for kind, text in blocks_of(page) if kind == language and text.startswith(start)]


def c_files_of(page):
    return sources_of(page, "c", ("#include <pliant.h>", "// src/physics/shell/"))


@pages_that(c_files_of)
def test_whole_c_files_compile(page):
    options = ["-std=gnu11", "-D_GNU_SOURCE", "-Werror=implicit", "-Wno-psabi", "-fsyntax-only"]
    words = ["mpicc", *options, "-I", ROOT / "src", "-I", ROOT / "include", "-x", "c", "-"]
    for source in c_files_of(page):
        subprocess.run(words, input=source, text=True, check=True)


@pytest.mark.slow
@pages_that(lambda page: sources_of(page, "python", "import pliant"))
def test_python_scripts_run(tmp_path, page):
    shutil.copy(ROOT / "input/beam.yaml", tmp_path)
    (tmp_path / "script.py").write_text("".join(sources_of(page, "python", "import pliant")))
    module = shlex.quote(str(PROGRAM.with_name("python")))
    assert shell(f"PYTHONPATH={module} {shlex.quote(sys.executable)} script.py", tmp_path)


@functools.cache
def source_text():
    """With the strings that are broken over lines joined."""
    files = [*ROOT.glob("src/**/*.[ch]"), *ROOT.glob("postproc/**/*.py"), ROOT / "jobs/setup.sh"]
    return re.sub(r'"\s*\n\s*f?"', "", "".join(map(text_of, files)))


def test_the_messages_that_are_explained_are_pliants():
    tables = re.findall(
        r"^\| Message \|.*\n.*\n((?:\|.*\n)+)", text_of(PAGES["troubleshooting"]), re.M
    )
    cells = [row.split("|")[1] for table in tables for row in table.splitlines()]
    messages = re.findall(r"`(.*?)`", "".join(cells))
    assert len(messages) >= len(cells) > 20
    for message in messages:
        assert re.search(".*".join(map(re.escape, message.split("..."))), source_text()), message


def test_the_limits_are_those_of_the_source():
    # These choose a method, end a search, or are given in other units.
    elsewhere = {"FACTORED_AGGREGATES", "REPLICATED_UNKNOWNS", "CROSSINGS", "VTK_GROUPS"}
    limits = re.findall(
        r"\bLIMIT_(\w+) = (\d[\d_]*(?: \* \d+)*)(?=,|;| }|\n| +#| +//)", source_text()
    )
    assert len(limits) > 15
    for name, product in limits:
        value = math.prod(map(int, product.split("*")))
        page = text_of(PAGES["keys" if name == "REDUCED_MODES" else "limits"])
        stated = re.search(rf"(?<![\d,]){value:,}(?!,?\d)", page)
        assert stated or name in elsewhere, f"docs/limits.md lacks LIMIT_{name}, {value:,}"


# Links and lists


@each_page
def test_links_and_paths_resolve(page):
    for file, anchor in links_of(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors_of(file), f"{file.name}#{anchor}"
    folders = "src|include|input|jobs|tests|postproc|docs"
    for path in re.findall(rf"`((?:{folders})/[\w/.-]*)[` ]", prose_of(page)):
        assert (ROOT / re.sub("[A-Z]{2,}.*", "", path)).exists(), path


def test_the_readme_leads_to_every_page():
    linked = {file for file, _ in links_of(PAGES["README"])}
    assert set(PAGES.values()) - linked == {PAGES["README"]}


def test_the_gallery_has_every_example_and_picture():
    gallery = PAGES["gallery"]
    examples = re.findall(r"^  (\w+) ", pliant("example").stdout, re.MULTILINE)
    assert {scene.stem for scene in (ROOT / "input").glob("*.yaml")} < set(examples)
    for name in examples:
        assert re.search(rf"^\|[^|]*`{name}`", text_of(gallery), re.MULTILINE), name
    assert set((ROOT / "docs/images").iterdir()) <= {file for file, _ in links_of(gallery)}
