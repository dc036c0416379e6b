"""`pliant schema`, judged by an independent validator against what Pliant itself accepts."""

import copy
import json
import re

import jsonschema
import pytest
import yaml
from harness import ROOT, pliant, write_scene

SCENES = sorted((ROOT / "input").rglob("*.yaml")) + sorted((ROOT / "jobs").rglob("*.yaml"))
BASE = yaml.safe_load("""
    bodies:
      a:
        type: solid
        mesh: {box: {min: [0, 0, 0], max: [1, 1, 1], cells: [1, 1, 1]}}
        material: {model: stvk, young: 1000, poisson: 0.3, density: 1}
      b:
        type: shell
        mesh: {grid: {min: [2, 0], max: [3, 1], cells: [1, 1]}}
        material: {preset: silk}
    time: {step: 0.1, end: 1}
""")
ROD = """bodies.b={type: rod, mesh: {curve: {points: [2 + s, 0, 0], segments: 2}},
    material: {model: elastic-rod, young: 1, poisson: 0.3, density: 1, %s}}"""
RIGID = """bodies.b={type: rigid, mesh: {box: {min: [2, 0, 0], max: [3, 1, 1], cells: [1, 1, 1]}},
    material: {%s}}"""

RIGHT = [
    "bodies.a.material.young=2 * pi * sqrt(1.5e+3) / log10(20)",
    "bodies.a.material.prony=[{g: 0.5, tau: 1}]",
    "bodies.a.damping=null",
    "bodies.b.material={preset: silk, model: kirchhoff-love, young: 5, membrane: corotated}",
    "gravity=[0, {keyframes: [[0, 1], [1, 2]], smooth: true}, -9.81 * (t < 1) * x]",
    "gravity={keyframes: [[0, [0, 0, 1]]]}",
    "constraints={c: {body: a, where: x < 0.1 && z >= 0, displacement: [free, 0, t]}}",
    "obstacles={o: {box: null, sphere: {center: [9, 0, 0], radius: 1}}}",
    "output={fields: all, every: auto}",
    "time={step: 0.1, end: 1, rho_inf: 0}",
    "time={step: 0.1, integrator: newmark, stages: [{end: 1, beta: 0.3}]}",
    "time={step: 0.1};stages=[{end: 1}]",
    ROD % "radius: 0.01 * x",
    ROD % "section: {width: 0.1, height: 0.2, up: [0, 0, 1]}",
    RIGID % "density: 1",
]
WRONG = [
    "gravty=[0, 0, 1]",
    "gravity=[0, 0]",
    "gravity=[0, 0, u]",
    "gravity={keyframes: [[0, 1]]}",
    "bodies=null",
    "bodies.a.type=soild",
    "bodies.a.refine=1.5",
    "bodies.a.mesh.box.cells=[0, 1, 1]",
    "bodies.a.mesh.file=a.msh",
    "bodies.a.mesh.vertices=100",
    "bodies.a.mesh={fill: a.stl}",
    "bodies.a.material.yuong=1",
    "bodies.a.material.young=0",
    "bodies.a.material.young=2 GPa",
    "bodies.a.material.young=1 + t",
    "bodies.a.material.young=null",
    "bodies.a.material.poisson=0.5",
    "bodies.a.material.thickness=1",
    "bodies.a.material.model=null",
    "bodies.a.material={preset: silk}",
    "bodies.a.regions={r: {model: stvk, young: 1}}",
    "bodies.b.material.preset=slik",
    "bodies.b.material.surface_tension=1",
    "bodies.b.material={model: kirchhoff-love, young: 1}",
    "bodies.b.material={model: stvk, young: 1, poisson: 0, density: 1}",
    "bodies.b.material={young: 1}",
    "obstacles={1st: {sphere: {center: [9, 0, 0], radius: 1}}}",
    "obstacles={o: {friction: 1}}",
    "contact={self: 1}",
    "output={fields: [speed]}",
    "time={step: 0.1}",
    "time.step=atuo",
    "time.beta=0.3",
    "time={step: 0.1, end: 1, integrator: static, rho_inf: 0}",
    ROD % "section: {width: 0.1, hieght: 0.2}",
    RIGID % "density: 1, young: 1",
]


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(pliant("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def changed(settings):
    scene = copy.deepcopy(BASE)
    for setting in settings.split(";"):
        path, value = setting.split("=", 1)
        *parents, key = path.split(".")
        place = scene
        for parent in parents:
            place = place[parent]
        place[key] = yaml.safe_load(value)
    return scene


def test_every_scene_of_the_project_is_valid(validator):
    assert len(SCENES) > 30
    for path in SCENES:
        faults = validator.iter_errors(yaml.safe_load(path.read_text()))
        assert not [f"{path}: {fault.json_path}: {fault.message}" for fault in faults]


@pytest.mark.parametrize("settings", RIGHT + WRONG)
def test_schema_and_program_agree(validator, tmp_path, settings):
    scene, is_right = changed(settings), settings in RIGHT
    assert validator.is_valid(scene) == is_right
    if is_right:
        pliant("check", write_scene(tmp_path, scene))


def test_it_has_every_key_of_the_reference(validator):
    text = json.dumps(validator.schema)
    keys = re.findall(r"^\| `(?:\w+\.)?(\w+)` \|", (ROOT / "docs/keys.md").read_text(), re.M)
    assert len(keys) > 150
    assert not [key for key in keys if f'"{key}": {{"description": ' not in text]


def test_an_editor_gets_defaults_choices_and_units(validator):
    definitions = validator.schema["definitions"]
    assert definitions["Transform"]["properties"]["translate"]["default"] == [0, 0, 0]
    assert definitions["Contact"]["properties"]["self"]["default"] is True
    assert definitions["Body"]["properties"]["type"]["enum"] == ["solid", "shell", "rod", "rigid"]
    assert "Unit: " in definitions["stvk"]["properties"]["young"]["description"]
