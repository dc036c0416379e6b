"""The examples, and the settings that make the dear ones cheap enough to test."""

import json

from harness import ROOT

EXAMPLES = {path.stem: path for path in sorted((ROOT / "input").glob("*.yaml"))}

CUBES = {
    "mesh": {"box": {"cells": [1, 1, 1]}},
    "copies": [{"translate": [x, y, 0]} for x in (0.1, 0.2) for y in (0.1, 0.2)],
}
RING_AS_SLAB = {"box": {"min": [-0.1, -0.1, -0.03], "max": [0.1, 0.1, 0.03], "cells": [2, 2, 1]}}
HAIR = {"curve": {"points": ["0.06 + 0.1 * s", "0.05 * s^2", "0.08 + 0.14 * s"], "segments": 2}}
SHELL_MODELS = ("discrete_shell", "kirchhoff_love", "baraff_witkin", "mass_spring")

CHEAPER = {
    "drop": {"time.step": 0.01},
    "hat": {"time.step": 0.01},
    "spin": {"bodies.cloth.mesh.grid.cells": [10, 10]},
    "curtain": {"bodies.curtain.mesh.grid.cells": [20, 6]},
    "tablecloth": {"bodies.cloth.mesh.grid.cells": [10, 10]},
    "twist": {"bodies.strip.mesh.grid.cells": [18, 4]},
    "pile": {
        "bodies.blocks.mesh.box.cells": [1, 1, 1],
        "bodies.ring.mesh": RING_AS_SLAB,
        "bodies.sheets.mesh.grid.cells": [5, 5],
        "time": {"step": 0.02, "end": 1},
    },
    "pour": {f"bodies.layer{n}": CUBES if n <= 3 else None for n in range(1, 9)},
    "sheets": {
        f"bodies.{model}{row}.mesh.grid.cells": [4, 4]
        for model in SHELL_MODELS
        for row in ("", "_limited")
    },
    "flag": {"bodies.flag.mesh.grid.cells": [9, 6], "time.step": 0.02},
    "springs": {"bodies.cloth.mesh.grid.cells": [14, 14]},
    "membrane": {"bodies.membrane.mesh.grid.cells": [8, 8]},
    "cushion": {"bodies.cushion.refine": 0},
    "can": {"bodies.can.mesh.surface.cells": [36, 8]},
    "plectoneme": {"bodies.cord.mesh.curve.segments": 60, "time.step": 0.02},
    "wilberforce": {"bodies.spring.mesh.curve.segments": 160, "time.step": 0.02},
    "hair": {
        "bodies.hair.mesh": HAIR,
        "bodies.hair.refine": 2,
        "bodies.hair.copies": [{"rotate": {"axis": [0, 0, 1], "degrees": 3 * k}} for k in range(8)],
    },
    "hammock": {
        "bodies.cloth.mesh.grid.cells": [6, 6],
        "bodies.ropes.mesh.curve.segments": 4,
        "bodies.jelly.mesh.box.cells": [1, 1, 1],
        "time.step": 0.02,
    },
    "puppet": {
        "bodies.puppet.mesh.surface.cells": [12, 14],
        "bodies.puppet.track.patches": 12,
        "time.step": 0.02,
    },
    "robe": {"bodies.robe.mesh.surface.cells": [20, 8]},
    "seal": {"time.step": 0.125},
    "ball": {"time.step": 0.002},
    "droplet": {"bodies.gel.mesh.box.cells": [3, 3, 3]},
    "fork": {"time.step": 1e-4},
    "live_cloth": {"bodies.cloth.mesh.grid.cells": [10, 10], "time.step": 0.04},
    "live_solid": {"bodies.post.mesh.box.cells": [2, 2, 12], "bodies.post.reduce.modes": 8},
    "heap": {
        "bodies.bars.mesh.box.cells": [6, 1, 1],
        "bodies.bars.reduce.modes": 8,
        "bodies.rings.mesh": RING_AS_SLAB,
        "bodies.rings.reduce.modes": 8,
        "time.step": 0.02,
    },
}


def cheaply(name):
    """The options that coarsen an example."""
    settings = CHEAPER.get(name, {}).items()
    return [word for key, value in settings for word in ("--set", f"{key}={json.dumps(value)}")]
