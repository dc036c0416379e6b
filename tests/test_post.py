"""The launcher of pliant-post, its reader of histories, and plot."""

import os
from pathlib import Path

import numpy as np
import pytest
from harness import run
from numpy.testing import assert_array_equal
from pliant_post.errors import Failure
from pliant_post.files import replacing
from pliant_post.plot import columns
from pliant_post.plot import command as plot
from pliant_post.results import read_history, run_labels
from post import LAUNCHER, launch, post, refusal
from scenes import bar, cantilever


def history_in(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "history.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return folder


def figure_of(runs, words=None, against="time"):
    runs = {name: columns.with_total(history) for name, history in runs.items()}
    return plot.draw(plot.choose_panels(runs, words, against), runs, against)


def titles(figure):
    return [axes.get_title("left") for axes in figure.axes]


def texts(legend):
    return [text.get_text() for text in legend.get_texts()]


@pytest.fixture(scope="module")
def beam(tmp_path_factory):
    return run(tmp_path_factory.mktemp("beam"), cantilever(bar()))


def test_it_plots_through_a_link_from_anywhere_past_another_python(beam, tmp_path):
    (tmp_path / "python3").write_text("#!/bin/sh\nexit 9\n")
    (tmp_path / "python3").chmod(0o755)
    (tmp_path / "numpy.py").write_text("raise SystemExit(9)")
    (tmp_path / "link").symlink_to(LAUNCHER)
    path = f"{tmp_path}:{os.environ['PATH']}"
    process = launch("plot", beam.folder, launcher=tmp_path / "link", cwd=tmp_path, PATH=path)
    assert (process.stdout, process.stderr) == ("Wrote run0-plot.png\n", "")
    assert (tmp_path / "run0-plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("command", [[], ["plot"], ["render"], ["scaling"]])
def test_help_loads_nothing_slow(command):
    process = launch(*command, "--help", PYTHONPROFILEIMPORTTIME="1")
    assert process.stdout.startswith("usage: pliant-post")
    imported = {line.split()[-1] for line in process.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"matplotlib", "paraview", "h5py"}


def test_the_default_plot_has_the_runs_energies_probes_and_reactions(beam):
    figure = figure_of({"beam": read_history(beam.folder)})
    assert titles(figure) == ["energy", "tip", "wall"]
    energy, tip, wall = (
        dict(zip(texts(axes.get_legend()), axes.lines, strict=True)) for axes in figure.axes
    )
    history = beam.history
    assert list(energy) == ["kinetic", "elastic", "gravitational", "total"]
    total = history["kinetic"] + history["elastic"] + history["gravitational"]
    assert_array_equal(energy["total"].get_data(), [history["time"], total])
    assert_array_equal(tip["uz"].get_ydata(), history["tip.uz"])
    assert_array_equal(wall["fz"].get_ydata(), history["wall.fz"])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["*.uz", "max_strain"], ["tip.uz", "max_strain"]),
        (["bar", "solver"], ["bar.max_von_mises", "newton", "krylov"]),
        (["tip.u[xz]", "tip.uz"], ["tip.ux", "tip.uz"]),
        (["contact", "min_gap"], ["contact"]),
    ],
)
def test_columns_are_chosen_by_name_pattern_owner_and_group(beam, words, expected):
    chosen = columns.select(words, columns.peaks_of([beam.history]))
    assert [column.name for column in chosen] == expected


def test_a_column_against_another(beam):
    (axes,) = figure_of({"beam": beam.history}, ["wall.fz"], against="tip.uz").axes
    assert_array_equal(axes.lines[0].get_data(), [beam.history["tip.uz"], beam.history["wall.fz"]])


def test_only_the_needed_columns_are_read(beam):
    history = read_history(beam.folder, lambda name: columns.is_needed(["tip", "wall.fz"], name))
    assert list(history) == list(beam.history)
    read = {name for name, values in history.items() if not np.isnan(values).all()}
    assert read == {"time", *columns.ENERGIES, "tip.ux", "tip.uy", "tip.uz", "wall.fz"}
    assert_array_equal(history["wall.fz"], beam.history["wall.fz"])


def test_a_logarithmic_axis_has_magnitudes_and_plain_labels():
    runs = {"run": {"time": np.arange(3.0), "min_gap": np.array([-0.02, 0, 3])}}
    (axes,) = plot.draw(plot.choose_panels(runs, ["min_gap"], "time"), runs, log=True).axes
    assert_array_equal(axes.lines[0].get_ydata(), [0.02, 0, 3])
    assert {"0.01", "0.1", "1", "10"} <= {label.get_text() for label in axes.get_yticklabels()}


def test_runs_keep_their_colours_times_and_names(tmp_path):
    first = read_history(history_in(tmp_path / "a", "time,a.ux,b.ux\n0,1,\n1,2,\n2,3,7\n"))
    branch = read_history(history_in(tmp_path / "b", "time,b.ux\n1,5\n3,6\n"))
    figure = figure_of({"_first": first, "$branch$": branch})
    assert titles(figure) == ["a.ux", "b.ux"]
    assert texts(figure.legends[0]) == ["_first", "$branch$"]
    assert [[line.get_color() for line in axes.lines] for axes in figure.axes] == [
        ["C0"],
        ["C0", "C1"],
    ]
    assert_array_equal(figure.axes[1].lines[1].get_data(), [[1, 3], [5, 6]])
    low, high = figure.axes[0].get_xlim()
    assert low <= 0 < 3 <= high


def test_folders_of_one_name_are_told_apart():
    folders = [Path("/a/soft/out"), Path("/a/hard/out"), Path("/b/hard/out"), Path("/a/other")]
    assert run_labels(folders) == ["soft/out", "a/hard/out", "b/hard/out", "other"]


def test_many_probes_share_panels_of_ten_lines(capsys):
    time = np.arange(3.0)

    def probes(count):
        return {"time": time} | {f"p{k}.u{axis}": time + k for k in range(count) for axis in "xz"}

    figure = figure_of({"run": probes(12)})
    assert titles(figure) == ["ux", "uz", "ux", "uz"]
    assert texts(figure.axes[3].get_legend()) == ["p10", "p11"]
    assert len(plot.choose_panels({"run": probes(500)}, None, "time")) == 36
    assert "leaving out those from p180.ux on" in capsys.readouterr().err


def test_a_long_history_keeps_its_peaks_gaps_and_sparse_rows():
    time = np.concatenate([np.linspace(0, 1, 1_000_000), np.arange(2.0, 11)])
    values = np.sin(time)
    values[[123_456, 654_321]] = 9, -9
    values[800_000:800_010] = np.nan
    x, y = plot.thinned(time, time, values)
    assert len(x) < 8000
    assert x[np.nanargmax(y)] == time[123_456]
    assert x[np.nanargmin(y)] == time[654_321]
    assert np.isnan(y).any()
    assert_array_equal(x[-9:], time[-9:])


def test_a_value_between_empty_cells_gets_a_dot():
    gap = np.full(100, np.nan)
    gap[[10, 11, 50]] = 1
    (axes,) = figure_of({"run": {"time": np.arange(100.0), "min_gap": gap}}, ["min_gap"]).axes
    assert_array_equal(np.flatnonzero(axes.lines[0].get_markevery()), [50])


def test_a_history_as_an_editor_or_a_kill_leaves_it(tmp_path, capsys):
    history = read_history(history_in(tmp_path, '\ufeff"time",gap\r\n0,\r\n\r\n1,2.5\r\n2,1.25e-'))
    assert_array_equal([history["time"], history["gap"]], [[0, 1], [np.nan, 2.5]])
    assert "history.csv:5: leaving out the last line" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "start"), [("a.PDF", b"%PDF"), ("-$x %d.svg", b"<?xml")])
def test_the_name_chooses_the_format(tmp_path, capsys, name, start):
    folder = history_in(tmp_path / "$\\frac$ 'é' 梁", "time,kinetic\n0,0\n")
    assert post(capsys, "plot", folder, "-o", tmp_path / name) == ""
    assert (tmp_path / name).read_bytes().startswith(start)
    assert {path.name for path in tmp_path.iterdir()} == {name, folder.name}


GOOD = "time,kinetic,min_gap\n0,1,\n"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "history.csv has no rows yet"),
        ("time,kinetic\n0,1", [], "history.csv has no rows yet"),
        ("time;kinetic\n0;1\n", [], "history.csv:1: there is no column 'time'"),
        (GOOD + "1,2\n", [], "history.csv:3: there are 2 cells for 3 columns"),
        (GOOD + "1,two,3\n", [], "history.csv:3: could not convert string to float: 'two'"),
        (GOOD.encode("utf-16"), [], "history.csv: it is not UTF-8 text"),
        (GOOD, ["-c", "kinetc"], "no column 'kinetc'; did you mean kinetic?"),
        (GOOD, ["-c", "min_gap"], "there is nothing to plot"),
        (GOOD, ["--against", "x"], "no column 'x'"),
        (GOOD, ["-o", "history.csv"], "must end in one of .png, .pdf, .svg"),
        (GOOD, ["-o", "no/a.png"], "there is no folder no"),
        (GOOD, ["missing"], "missing does not exist"),
        (GOOD, ["history.csv"], "history.csv is not a folder"),
        (GOOD, ["--colour"], "unrecognized arguments: --colour"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_line(tmp_path, capsys, monkeypatch, content, options, message):
    monkeypatch.chdir(history_in(tmp_path, content))
    assert message in refusal(capsys, "plot", ".", *options)
    assert [path.name for path in tmp_path.iterdir()] == ["history.csv"]


def test_a_missing_command_is_refused_by_name(capsys):
    assert "'draw' is not a command" in refusal(capsys, "draw", ".")


def test_a_failed_write_leaves_the_older_file(tmp_path):
    path = tmp_path / "a.png"
    path.write_text("old")
    with pytest.raises(Failure, match="a.png: cannot write it: No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
