# A steel tuning fork is held at its stem, and its prongs are struck together. It rings at 440 Hz,
# with a faint clang six times as high. `pliant modes` finds both. Units: m, kg, s.
bodies:
  fork:
    type: solid
    mesh: meshes/fork.msh
    material: {model: linear, young: 200e9, poisson: 0.29, density: 7850}
constraints:
  hand: {where: z < -0.025}
loads:
  left: {where: z > 0.07 && x < 0, force: [{keyframes: [[0, 0], [5e-4, 10], [1e-3, 0]]}, 0, 0]}
  right: {where: z > 0.07 && x > 0, force: [{keyframes: [[0, 0], [5e-4, -10], [1e-3, 0]]}, 0, 0]}
time: {integrator: newmark, step: 2.5e-5, end: 0.01}   # Newmark damps nothing
output:
  probes:
    tip: {at: [0.006, 0, 0.077]}
