"""What a folder keeps of the jobs' words, and of the user's own scene file."""

from harness import error_of, pliant, write_scene
from scenes import bar, cantilever

# Its step is too long for an explicit run, which the set-up warns of and the run proves.
UNSTABLE = {"integrator": "newmark", "beta": 0, "step": 0.01, "end": 5}


def kept(folder, kind):
    lines = (folder / "messages.txt").read_text().splitlines()
    return [line for line in lines if line.startswith(f"{kind}: ")]


def test_warnings_and_failures_are_kept_for_as_long_as_the_results(tmp_path):
    scene, out = write_scene(tmp_path, cantilever(bar(), time=UNSTABLE)), tmp_path / "out"
    printed = pliant("run", scene, "-o", out, "--quiet", ranks=2, expect=3).stderr.splitlines()
    (warning,) = (line for line in printed if line.startswith("warning: ") and "stable" in line)
    (error,) = (line for line in printed if line.startswith("error: "))
    assert kept(out, "warning").count(warning) == 1
    assert (out / "messages.txt").read_text().splitlines()[-1] == error
    assert "note: contact: off" in kept(out, "note")

    cure = ("--set", "time.step=auto", "--set", "time.end=0.01")
    pliant("run", scene, "-o", out, "--resume", *cure)
    assert len(kept(out, "job")) == 1  # It had no checkpoint to trust, so it started anew.
    pliant("run", scene, "-o", out, "--resume", *cure, "--set", "time.end=0.02")
    assert len(kept(out, "job")) == 2
    pliant("run", scene, "-o", out, "--overwrite", *cure)
    assert len(kept(out, "job")) == 1


def test_the_users_text_is_kept_and_a_foreign_file_is_not_touched(tmp_path):
    scene, out = write_scene(tmp_path, cantilever(bar())), tmp_path / "out"
    scene.write_bytes(b'# =1+1, <b> & "\xc3\xa9"\r\n' + scene.read_bytes())
    out.mkdir()
    (out / "messages.txt").write_text("mine")
    assert "messages.txt is not a result" in error_of("run", scene, "-o", out)
    (out / "messages.txt").unlink()
    pliant("run", scene, "-o", out)
    pliant("run", out / "scene.yaml", "-o", out, "--resume", "--set", "time.end=0.06")
    assert (out / "scene.source.yaml").read_bytes() == scene.read_bytes()
