"""pliant-post report, and that awkward names stay text in every file."""

import base64
import csv
import json
import shutil
import subprocess
from html.parser import HTMLParser
from io import BytesIO

import pytest
from folders import series_times
from harness import Results, pliant, write_scene
from PIL import Image
from pliant_post.frames import Series
from pliant_post.render.views import stamps_of
from pliant_post.report import plots
from pliant_post.report.text import MOST_WARNINGS
from post import post, refusal
from scenes import MATERIALS, bar, cantilever, static
from test_messages import UNSTABLE
from test_render import needs_paraview

AWKWARD = "=1+1,<img src=x> &amp; \"a\" 'b'"
COMMENT = f"# {AWKWARD} </pre><script>alert(1)</script> <!-- ]]>"
SCENE = f"""{COMMENT}
gravity: [0, 0, -9.81]
bodies:
  bar:
    type: shell
    mesh: {json.dumps({"file": AWKWARD + ".obj", "group": AWKWARD})}
    material: {json.dumps(MATERIALS["discrete-shell"])}
constraints: {{wall: {{body: bar, where: x < 0.1}}}}
time: {{step: 0.01, end: 0.03}}
output: {{every: 0.01, probes: {{tip: {{body: bar, at: [1, 1, 0]}}}}}}
"""


class Page(HTMLParser):
    """The text of each section, the rows of all tables, and every element."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.rows, self.text, self.section = [], [], {"": ""}, ""
        self.feed(path.read_text(encoding="utf-8"))
        self.rows = {first: rest for first, *rest in self.rows}

    def handle_starttag(self, name, attributes):
        self.elements.append((name, dict(attributes)))
        if name == "section":
            self.section = dict(attributes)["id"]
            self.text[self.section] = ""
        elif name == "tr":
            self.rows.append([])
        elif name in ("td", "th"):
            self.rows[-1].append("")

    def handle_data(self, data):
        self.text[self.section] += data
        if self.elements and self.elements[-1][0] in ("td", "th"):
            self.rows[-1][-1] += data

    def media(self, media_type):
        sources = (attributes.get("src", "") for _, attributes in self.elements)
        start = f"data:{media_type};base64,"
        return [base64.b64decode(s.removeprefix(start)) for s in sources if s.startswith(start)]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / AWKWARD
    folder.mkdir()
    mesh = f"o {AWKWARD}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 4\nf 1 4 3\n"
    (folder / f"{AWKWARD}.obj").write_text(mesh)
    pliant("run", write_scene(folder, SCENE, f"{AWKWARD}.yaml"), "-o", folder / AWKWARD)
    return Results(folder / AWKWARD)


@pytest.fixture
def words_of(tmp_path, capsys, monkeypatch):
    """The report of a folder, less the pictures and plots, which take nearly all the time."""
    monkeypatch.setattr(plots, "plots", lambda *_: [])

    def page(folder):
        post(capsys, "report", folder, "-o", tmp_path / "words.html", "--no-pictures")
        return Page(tmp_path / "words.html")

    return page


def test_without_paraview_it_gives_the_rest_and_names_stay_text(
    awkward, tmp_path, capsys, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    printed = post(capsys, "report", awkward.folder)
    page = Page(tmp_path / f"{AWKWARD}-report.html")
    assert "leaving out the pictures" in printed
    assert "Left out: rendering needs ParaView" in page.text["pictures"]
    assert f"{AWKWARD}Finished at t = 0.03, after 3 steps." in page.text[""]
    assert page.text["scene-as-written"].endswith(SCENE)
    assert page.text["scene-as-run"].endswith((awkward.folder / "scene.yaml").read_text())
    assert "script" not in dict(page.elements)
    links = [
        value
        for _, given in page.elements
        for key, value in given.items()
        if key in ("src", "href")
    ]
    assert all(link.startswith(("data:", "#")) for link in links)

    plotted = {given["alt"] for name, given in page.elements if name == "img"}
    assert all(
        any(name in alt for alt in plotted) for name in ("kinetic", "tip.uz", "wall.fz", "newton")
    )
    assert all(Image.open(BytesIO(data)).width > 500 for data in page.media("image/png"))
    for name in ("kinetic", "tip.uz", "wall.fz"):
        values = awkward.history[name]
        expected = [values.min(), values.max(), values[-1]]
        assert list(map(float, page.rows[name])) == pytest.approx(expected, rel=1e-5)
    assert page.rows["Newton iterations"] == [f"{awkward.history['newton'].sum():.0f}"]
    assert page.rows["bar"] == ["body", "4", "2 triangles"]


def test_no_name_of_a_file_or_group_reaches_xdmf_or_the_history(awkward):
    assert series_times(awkward.folder / "results.xdmf").tolist() == [0, 0.01, 0.02, 0.03]
    for name in ("results.xdmf", "bar.xdmf", "history.csv"):
        assert "img" not in (awkward.folder / name).read_text()


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t="])
def test_a_study_is_no_formula_in_its_table(awkward, tmp_path, capsys, start):
    study = tmp_path / f"{start}{AWKWARD}"
    shutil.copytree(awkward.folder, study / "1x1-1")
    post(capsys, "scaling", study, "-o", tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        assert [row["study"] for row in csv.DictReader(file)] == [f"./{study.name}"]


def test_it_tells_why_a_run_failed_and_then_that_it_went_on(tmp_path, words_of):
    stages = [static(), UNSTABLE]
    scene = cantilever(bar(), time=None, stages=stages, checkpoint={"every": 1})
    scene["loads"] = {"kick": {"body": "bar", "where": "x > 0.9", "force": [0, 0, "t > 1"]}}
    scene, out = write_scene(tmp_path, scene, f"{AWKWARD}.yaml"), tmp_path / "out"
    *_, warning, error = pliant("run", scene, "-o", out, expect=3).stderr.splitlines()
    warning, error = warning.removeprefix("warning: "), error.removeprefix("error: ")
    page = words_of(out)
    assert "Failed at t = 1, after 1 step." in page.text[""] and error in page.text[""]
    assert warning in page.text["warnings"] and error not in page.text["warnings"]
    assert f"{AWKWARD}.yaml:" in page.text["warnings"]

    pliant("run", scene, "-o", out, "--resume", "--set=stages.1={step: auto, end: 1.01}")
    page = words_of(out)
    assert "Finished at t = 1.01" in page.text[""] and error not in page.text[""]
    assert f"{error} (job 1 of 2)" in page.text["warnings"]


@pytest.mark.parametrize(
    ("status", "words"), [("running", "Still running"), ("stopped", "Stopped")]
)
def test_an_unfinished_run_with_no_rows_or_messages(awkward, tmp_path, words_of, status, words):
    out = shutil.copytree(awkward.folder, tmp_path / "out")
    (out / "summary.json").write_text(json.dumps(awkward.summary | {"status": status, "steps": 0}))
    (out / "history.csv").write_text("step,time\n0,")
    (out / "messages.txt").unlink()
    page = words_of(out)
    assert words in page.text[""]
    assert "no rows yet" in page.text["history"] and "Unknown" in page.text["warnings"]


def test_a_run_that_goes_on_is_as_far_as_its_history(awkward, tmp_path, words_of):
    out = shutil.copytree(awkward.folder, tmp_path / "out")
    start = {"status": "running", "steps": 0, "time": 0}
    (out / "summary.json").write_text(json.dumps(awkward.summary | start))
    page = words_of(out)
    assert "last seen at t = 0.03, after 3 steps." in page.text[""]
    assert "Unknown" in page.text["cost"]


def test_reactions_that_stay_at_zero_crowd_no_other_out(awkward, tmp_path, words_of):
    out = shutil.copytree(awkward.folder, tmp_path / "out")
    names = [f"wall{k}.{kind}{axis}" for k in range(9) for kind in "fm" for axis in "xyz"]
    (out / "history.csv").write_text(f"time,{','.join(names)}\n{'0,' * len(names)}7\n")
    assert words_of(out).rows["wall8.mz"] == ["7"] * 3


def test_modes_and_subdivided_shells(awkward, tmp_path, words_of):
    modes, smooth = tmp_path / "modes", tmp_path / "smooth"
    pliant("modes", write_scene(tmp_path, cantilever(bar())), "-n", 3, "-o", modes)
    page = words_of(modes)
    for mode, hertz in list(csv.reader((modes / "modes.csv").read_text().splitlines()))[1:]:
        assert float(*page.rows[mode]) == pytest.approx(float(hertz), rel=1e-6)
    assert stamps_of(Series(modes))[2] == f"mode 3, {float(hertz):.5g} Hz"
    assert "have no part in the modes" in page.text["log"]
    pliant("subdivide", awkward.folder, "--levels", 1, "-o", smooth)
    page = words_of(smooth)
    assert "subdivided" in page.text[""] and COMMENT in page.text["scene-as-written"]
    assert page.rows["bar"] == ["body", "9", "8 triangles"]


def test_a_long_log_is_cut_in_the_middle_and_says_so(awkward, tmp_path, words_of):
    out = shutil.copytree(awkward.folder, tmp_path / "out")
    (out / "messages.txt").write_text("".join(f"warning: w{k}\n" for k in range(5000)))
    page = words_of(out)
    assert "w499\n… 4,000 more lines in messages.txt …\nwarning: w4500\n" in page.text["log"]
    assert f"has {5000 - MOST_WARNINGS:,} more" in page.text["warnings"]


def test_bad_input_gets_one_line_and_no_page(awkward, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "must end in" in refusal(capsys, "report", awkward.folder, "-o", "a.pdf")
    assert "no field 'heat'" in refusal(capsys, "report", awkward.folder, "--field", "heat")
    assert "--up is for the" in refusal(capsys, "report", awkward.folder, "--up=z", "--no-pictures")
    assert "has no summary.json" in refusal(capsys, "report", tmp_path)
    (tmp_path / "summary.json").write_text('{"status": "finished"}')
    assert "summary.json lacks 'time'" in refusal(capsys, "report", tmp_path)
    (tmp_path / "modes.csv").write_text("mode,frequency_hz\n1,2\n2\n")
    assert "modes.csv:3:" in refusal(capsys, "report", tmp_path)
    assert list(tmp_path.glob("*.html")) == []


@pytest.mark.slow
@needs_paraview
def test_the_video_has_the_frames_and_a_still_stands_in_on_paper(
    awkward, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(plots, "plots", lambda *_: [])
    assert post(capsys, "report", awkward.folder, "-o", tmp_path / "a.html") == ""
    page = Page(tmp_path / "a.html")
    stills = [given for name, given in page.elements if name == "img"]
    assert [still["alt"] for still in stills] == [f"t = 0.0{k}" for k in (3, 0, 1, 2)]
    assert stills[0]["class"] == "on-paper"
    assert len(set(page.media("image/jpeg"))) == 4
    (video,) = page.media("video/mp4")
    probe = [
        "ffprobe",
        "-v",
        "error",
        "-show_entries",
        "stream=codec_name,nb_frames",
        "-of",
        "csv=p=0",
        "-",
    ]
    assert subprocess.check_output(probe, input=video).split() == [b"h264,4"]
