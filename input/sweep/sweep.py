"""Sweeps the height of a cantilever, and sets its sag beside that of beam theory."""

from pathlib import Path

import pliant

SCENE = Path(__file__).with_name("cantilever.yaml")
LENGTH, WIDTH, YOUNG, FORCE = 1, 0.04, 2e11, 100

table = ["height/mm  sag/mm  F L³/(3 E I)  peak stress/MPa"]
for height in (0.02, 0.03, 0.04, 0.05, 0.06):
    overrides = {"bodies.beam.mesh.box.max": [LENGTH, WIDTH, height]}
    with pliant.Simulation(SCENE, overrides) as simulation:
        simulation.run()  # given a folder, it writes its results there
        sag = -simulation.measure("tip.uz")
        stress = simulation.bodies["beam"].field("von_mises").max()
    theory = FORCE * LENGTH**3 / (3 * YOUNG * WIDTH * height**3 / 12)
    table.append(f"{1e3 * height:9.0f} {1e3 * sag:7.4f} {1e3 * theory:13.4f} {stress / 1e6:16.1f}")
if simulation.rank == 0:
    print("\n".join(table))
