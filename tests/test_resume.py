"""What --resume, --from and --overwrite do to a folder, and what they refuse."""

import shutil

import h5py
import numpy as np
import pytest
from folders import (
    assert_same_results,
    assert_same_state,
    checkpoints,
    contents,
    copy_up_to,
    series_times,
)
from harness import Results, error_of, pliant, write_scene
from numpy.testing import assert_allclose, assert_array_equal
from scenes import FLOOR, MATERIALS, bar, cantilever, cube_mesh, merged, write_gmsh

SCENE = cantilever(
    bar(),
    constraints={"wall": {"displacement": [0, "0.1 * t", 0]}},
    loads={"push": {"where": "x > 0.9", "force": [0, 0, "-100 * t"]}},
    obstacles={"floor": merged(FLOOR["floor"], {"plane": {"point": [0, 0, -1]}})},
    contact={"method": "penalty"},
    time={"step": 0.01, "end": 0.06},
    output={"every": 0.01},
    checkpoint={"every": 0.02, "keep": 3},
)
FRAME_TIMES = np.arange(7) / 100


@pytest.fixture(scope="module")
def through(tmp_path_factory):
    folder = tmp_path_factory.mktemp("through")
    pliant("run", write_scene(folder, SCENE), "-o", folder / "out")
    return folder / "out"


@pytest.fixture
def scene(tmp_path):
    return write_scene(tmp_path, SCENE)


@pytest.fixture
def finished(tmp_path, through):
    return shutil.copytree(through, tmp_path / "out")


@pytest.fixture
def killed(tmp_path, through):
    """Its last checkpoint is of step 4, and its frames and rows go on to step 6."""
    return copy_up_to(through, tmp_path / "out", checkpoints(through)[1])


def settings(*overrides):
    return [word for override in overrides for word in ("--set", override)]


def resume(scene, out, *overrides, **options):
    process = pliant("run", scene, "-o", out, "--resume", *settings(*overrides), **options)
    return Results(out, process.stdout + process.stderr)


def refusal(scene, out, *words, **options):
    """The message of a command that must leave the folder as it is."""
    before = contents(out)
    message = error_of("run", scene, "-o", out, *words, **options)
    assert contents(out) == before
    return message


def test_one_command_serves_every_submission(tmp_path, scene, through):
    out = tmp_path / "new" / "out"
    assert "starts from the beginning" in resume(scene, out).log
    assert_same_results(through, out)
    assert [path.name for path in checkpoints(out)] == ["000002.h5", "000004.h5", "000006.h5"]
    before = contents(out)
    assert "has finished already" in resume(scene, out, ranks=2).log
    assert "no effect on a finished run" in resume(scene, out, "output.every=0.02").log
    assert contents(out) == before


def test_series_goes_on_across_2_3_and_1_ranks(tmp_path, scene, through):
    out = tmp_path / "out"
    for ranks, end in [(2, 0.02), (3, 0.04), (1, 0.06)]:
        results = resume(scene, out, f"time.end={end}", "checkpoint.keep=1", ranks=ranks)
    assert [path.name for path in checkpoints(out)] == ["000006.h5"]
    assert (results.summary["first_step"], results.summary["steps"]) == (4, 6)
    assert_array_equal(results.history["step"], np.arange(7))
    for name in ("results", "bar", "floor"):
        assert_array_equal(series_times(out / f"{name}.xdmf"), FRAME_TIMES)
    assert_allclose(results.vector("tip.u"), Results(through).vector("tip.u"), atol=1e-8)


@pytest.mark.parametrize(
    ("override", "named"),
    [
        (
            "bodies.bar.material.young=2e6",
            "bodies.bar.material.young changes from 1000000.0 to 2e6",
        ),
        (
            "bodies.bar.mesh.box.cells=[7, 2, 2]",
            "bodies.bar.mesh.box.cells changes from [6, 2, 2] to [7,",
        ),
        ("bodies.bar.damping.mass=1", "bodies.bar.damping.mass changes from 0 to 1"),
        ("bodies.bar.initial.velocity=[0, x, 0]", "bodies.bar.initial.velocity"),
        ("bodies.bar.transform.scale=1.01", "bodies.bar.transform.scale"),
        ("gravity=null", "gravity changes from [0, 0, -9.81] to nothing"),
        ("constraints.wall.where=x < 0.2", "constraints.wall.where"),
        ("constraints.wall.until=0.05", "constraints.wall.until"),
        ("constraints.wall.displacement=[0, t, free]", "constraints.wall holds other"),
        ("constraints.more={where: x > 0.9}", "constraints.more"),
        ("obstacles.floor.plane.point=[0, 0, -2]", "obstacles.floor.plane.point"),
        ("contact.stiffness=5", "contact.stiffness changes from auto to 5"),
        ("time.end=0.03", "is at t = 0.04 already"),
    ],
)
def test_another_scene_is_refused_by_name(scene, killed, override, named):
    assert named in refusal(scene, killed, "--resume", "--set", override)


def test_refusal_gives_the_line_once(tmp_path, killed):
    scene = write_scene(
        tmp_path, merged(SCENE, {"bodies": {"bar": {"material": {"poisson": 0.2}}}})
    )
    line = scene.read_text().splitlines().index("      poisson: 0.2") + 1
    assert f"{scene}:{line}: bodies.bar.material.poisson" in refusal(
        scene, killed, "--resume", ranks=3
    )


def test_the_same_scene_in_other_words_is_no_change(scene, killed, through):
    same = (
        "bodies.bar.material.young=1e3 * 1000",
        "bodies.bar.damping={mass: 0}",
        "constraints.wall.where=x<1.10e-1",
    )
    assert "changes" not in resume(scene, killed, *same).log
    assert_same_results(through, killed)


@pytest.mark.parametrize("keeps_checkpoints", [True, False])
def test_mesh_counts_by_its_content_and_not_its_path(tmp_path, keeps_checkpoints):
    def scene_in(name, points, cells, held, pushed=26):
        folder = tmp_path / name
        folder.mkdir()
        entries = [(0, cell) for cell in cells] + [(1, [k]) for k in held] + [(2, [pushed])]
        body = {"type": "solid", "material": MATERIALS["stvk"]}
        body["mesh"] = write_gmsh(folder / "cube.msh", points, entries, [(0, "feet"), (0, "top")])
        scene = cantilever(
            body,
            constraints={"wall": {"where": {"group": "feet"}}},
            loads={"push": {"where": {"group": "top"}, "force": [1, 0, 0]}},
        )
        return write_scene(folder, scene)

    points, cells = cube_mesh(2)
    out = tmp_path / "out"
    resume(scene_in("first", points, cells, [0, 2, 6]), out)
    if not keeps_checkpoints:
        shutil.rmtree(out / "checkpoints")
    assert "finished already" in resume(scene_in("moved", points, cells, [0, 2, 6]), out).log
    shaken = points.copy()
    shaken[13, 0] += 1e-9
    for cause, *mesh in [
        ("other positions", shaken, cells, [0, 2, 6]),
        ("other cells", points, cells[:-1], [0, 2, 6]),
        ("holds other vertices", points, cells, [0, 2, 8]),
        ("loads.push acts on another part", points, cells, [0, 2, 6], 25),
    ]:
        assert cause in refusal(scene_in(cause, *mesh), out, "--resume")


@pytest.mark.parametrize(
    "override", ["loads.push.force=[0, 0, 5]", "time.step=0.005", "solver.tolerance=1e-9"]
)
def test_a_sweep_never_gets_the_finished_run_back(scene, finished, override):
    message = refusal(scene, finished, "--resume", "--set", override)
    assert override.split("=")[0] in message
    assert "has reached its end" in message
    (finished / "summary.json").unlink()  # as after a kill just before the end
    assert refusal(scene, finished, "--resume", "--set", override) == message


def test_unfinished_run_may_end_at_its_checkpoint(scene, killed):
    (killed / "summary.json").unlink()
    for _ in range(2):
        results = resume(scene, killed, "time.end=0.04")
        assert results.summary["status"] == "finished"
        assert_array_equal(results.frame_times(), FRAME_TIMES[:5])


def test_saved_scene_tells_what_changed_on_the_way(tmp_path, scene, killed):
    resume(scene, killed, "time.step=0.005")
    odd = killed.rename(tmp_path / "line\nbreak")
    pliant("run", scene, "-o", killed, "--from", odd, "--set", "time.end=0.07")
    assert (killed / "scene.yaml").read_text().splitlines()[1:4] == [
        "# At step 4, t = 0.04, time.step changes from 0.01 to 0.005",
        f"# At step 8, t = 0.06, the run branches from {tmp_path}/line?break/checkpoints/000008.h5",
        "# At step 8, t = 0.06, time.step changes from 0.005 to 0.01",
    ]


def test_without_a_checkpoint_only_the_same_scene_starts_again(scene, finished, through):
    shutil.rmtree(finished / "checkpoints")
    assert "finished already" in resume(scene, finished).log
    assert "checkpoints are gone" in refusal(scene, finished, "--resume", "--set", "time.end=1")
    (finished / "summary.json").unlink()
    assert "gravity" in refusal(scene, finished, "--resume", "--set", "gravity=[0, 0, 1]")
    assert "starts from the beginning" in resume(scene, finished).log
    assert_same_results(through, finished)


def test_changed_loads_and_motions_act_as_if_they_switched_there(tmp_path, scene, killed):
    def changes(after):
        return (
            f"loads.push.force=[0, {after} * 7, -100 * t]",
            f"constraints.wall.displacement=[{after} * (t - 0.04)^3, 0.1 * t, 0]",
            f"obstacles.floor.motion.translate=[0, 0, {after} * t]",
        )

    results = resume(scene, killed, *changes(1))
    assert "loads.push.force changes from [0, 0, -100 * t] to [0, 1 * 7, -100 * t]" in results.log
    assert "obstacles.floor.motion.translate changes from nothing to" in results.log
    assert "warning" not in results.log
    assert "1 * 7" in (killed / "scene.yaml").read_text()
    resume(scene, tmp_path / "switched", *changes("(t > 0.04)"))
    assert_same_results(tmp_path / "switched", killed)


def test_motion_that_jumps_gets_a_warning(scene, killed):
    log = resume(scene, killed, "constraints.wall.displacement=[0, 0, 0]").log
    assert "the next step jerks body 'bar'" in log
    assert "by 0.004" in log


def test_changed_method_is_a_new_stage(tmp_path, scene, killed):
    explicit = {"integrator": "newmark", "beta": 0, "step": 5e-4, "end": 0.06}
    assert "time.integrator changes" in resume(scene, killed, f"time={explicit}").log
    stages = [{"step": 0.01, "end": 0.04}, explicit]
    staged = resume(scene, tmp_path / "staged", "time=null", f"stages={stages}")
    assert (killed / "history.csv").read_text() == (staged.folder / "history.csv").read_text()


def test_changed_output_keeps_every_earlier_column_and_frame(scene, killed, through):
    results = resume(
        scene,
        killed,
        "output={every: 0.005, fields: [velocity], probes: {tip: null, mid: {at: [0.5, 0, 0]}}}",
    )
    assert_array_equal(results.history["tip.uz"][:5], Results(through).history["tip.uz"][:5])
    assert np.isnan(results.history["tip.uz"][5:]).all()
    assert_array_equal(np.isnan(results.history["mid.uz"]), np.arange(9) < 5)
    assert_array_equal(
        series_times(killed / "results.xdmf"), [*FRAME_TIMES[:5], 0.045, 0.05, 0.055, 0.06]
    )
    assert (killed / "bar.xdmf").read_text().count('Name="von_mises"') == 5


def flip_in_data(path):
    with h5py.File(path) as file:
        offset = file["bodies/bar/velocity"].id.get_offset() + 800
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


DAMAGES = {
    "flipped": flip_in_data,
    "other scene": lambda path: path.write_bytes(path.read_bytes().replace(b"9.81", b"9.80")),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "empty": lambda path: path.write_bytes(b""),
    "a frame": lambda path: shutil.copy(path.parent.parent / "frames/000000.h5", path),
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("ranks", [1, 3])
def test_damaged_checkpoint_is_named_and_nothing_after_the_one_before_stays(
    scene, finished, damage, ranks
):
    DAMAGES[damage](finished / "checkpoints/000006.h5")
    results = resume(scene, finished, "time.end=0.05", ranks=ranks)
    assert results.log.count(f"warning: {finished}/checkpoints/000006.h5: ") == 1
    assert f"resuming from {finished}/checkpoints/000004.h5" in results.log
    assert [path.name for path in checkpoints(finished)] == ["000002.h5", "000004.h5", "000005.h5"]
    for times in (
        results.frame_times(),
        results.history["time"],
        series_times(finished / "bar.xdmf"),
    ):
        assert_array_equal(times, FRAME_TIMES[:6])


def test_nothing_is_given_up_when_no_checkpoint_is_whole(scene, killed):
    for path in checkpoints(killed):
        flip_in_data(path)
    assert "000002.h5: the checksum of /bodies/bar/velocity" in refusal(scene, killed, "--resume")


def test_checkpoint_of_a_later_format_is_not_taken_for_a_damaged_one(scene, killed):
    with h5py.File(checkpoints(killed)[-1], "r+") as file:
        file.attrs["format_version"] = 2
    assert "it has format 2" in refusal(scene, killed, "--resume", ranks=2)


def test_history_as_a_spreadsheet_saved_it(scene, killed, through):
    history = killed / "history.csv"
    lines = history.read_text().splitlines()
    history.write_text("\n".join(line.replace(",", ";") for line in lines))
    assert f"{history}:1: the header" in refusal(scene, killed, "--resume", "--set", "time.end=1")
    history.write_bytes(("\ufeff" + "\r\n".join(lines[:6])).encode())
    resume(scene, killed)
    assert_same_results(through, killed)


def test_files_that_the_user_removed_are_missed_but_stop_nothing(scene, killed):
    for name in ("frames/000001.h5", "history.csv", "mesh.h5", "results.xdmf"):
        (killed / name).unlink()
    results = resume(scene, killed)
    assert "1 of the 5 frames" in results.log
    assert "the history has a gap" in results.log
    assert_array_equal(series_times(killed / "results.xdmf"), np.delete(FRAME_TIMES, 1))


def test_overwrite_leaves_nothing_to_resume(scene, finished):
    for name in ("000009.h5.part", "000002-mine.h5"):
        (finished / "checkpoints" / name).write_text("")
    pliant("run", scene, "-o", finished, "--overwrite", *settings("gravity=null", "time.end=0.01"))
    assert sorted(contents(finished / "checkpoints")) == ["000001.h5", "000002-mine.h5"]
    assert_array_equal(series_times(finished / "results.xdmf"), FRAME_TIMES[:2])


@pytest.mark.parametrize("source", ["checkpoints/000004.h5", "checkpoints", "."])
def test_branch_starts_at_its_checkpoint_and_leaves_that_alone(
    tmp_path, scene, killed, through, source
):
    before, out = contents(killed), tmp_path / "branch"
    pliant("run", scene, "-o", out, "--from", killed / source, "--set", "time.end=0.05")
    assert contents(killed) == before
    checkpoints(out)[-1].unlink()
    results = resume(scene, out)
    assert_array_equal(results.history["step"], [4, 5, 6])
    assert_array_equal(series_times(out / "results.xdmf"), FRAME_TIMES[4:])
    assert_same_state(checkpoints(through)[-1], checkpoints(out)[-1], ("results", "scene_changes"))


def test_branches_that_cannot_be(tmp_path, scene, finished):
    first, *_, last = checkpoints(finished)
    out = tmp_path / "branch"
    for cause, *words in [
        ("no step to take", last),
        ("cannot read the checkpoint", tmp_path / "absent.h5"),
        ("holds no checkpoint", tmp_path),
        ("not a checkpoint", finished / "mesh.h5"),
        ("not HDF5", scene),
        ("gravity", first, "--set", "gravity=null"),
        ("exclude each other", first, "--resume"),
    ]:
        assert cause in error_of("run", scene, "-o", out, "--from", *words)
        assert not out.exists()
    assert "needs another folder" in refusal(scene, finished, "--from", first, "--overwrite")
    assert "choose one" in refusal(scene, finished, "--resume", "--overwrite")
    other = shutil.copytree(finished, out)
    assert "--overwrite" in refusal(scene, other, "--from", first)


def test_failed_solve_goes_on_from_the_last_good_state(tmp_path):
    scene = merged(SCENE, {"time": {"retries": 0}, "solver": {"newton_steps": 1}})
    scene["constraints"]["grip"] = {"where": "x > 0.9", "displacement": ["-2 * (t > 0.035)", 0, 0]}
    scene, out = write_scene(tmp_path, scene), tmp_path / "out"
    message = error_of("run", scene, "-o", out, expect=3)
    assert "t = 0.03, is the last frame and checkpoint" in message
    cure = "constraints.grip.displacement=[0 * t, 0, 0]"
    assert resume(scene, out, cure).summary["first_step"] == 3
    resume(scene, tmp_path / "sound", cure)
    assert contents(tmp_path / "sound/frames") == contents(out / "frames")


def test_state_before_a_blow_up_is_kept_but_not_trusted(tmp_path):
    def stages(step):
        explicit = {"integrator": "newmark", "beta": 0, "step": step, "end": 1}
        return "time=null", f"stages={[{'step': 0.05, 'end': 0.5}, explicit]}"

    scene = write_scene(tmp_path, merged(SCENE, {"checkpoint": {"every": 0.5, "keep": 1}}))
    out = tmp_path / "out"
    assert "blew up" in error_of("run", scene, "-o", out, *settings(*stages(5e-3)), expect=3)
    assert [path.name for path in checkpoints(out)] == ["000050.h5", "failed.h5"]
    resume(scene, out, *stages("auto"))
    assert len(checkpoints(out)) == 1
    resume(scene, tmp_path / "sound", *stages("auto"))
    assert_same_results(tmp_path / "sound", out)
