# Written by Pliant 0.1.0: the scene as run.
bodies:
  bar:
    type: solid
    mesh: {box: {min: [0, 0, 0], max: [1, 0.2, 0.1], cells: [2, 1, 1]}}
    material: {model: linear, young: 1e5, poisson: 0.3, density: 1000}
    refine: 0
constraints: {wall: {where: x < 0.1, body: bar}}
time: {step: 1, end: 1, integrator: generalized-alpha, rho_inf: 0, retries: 10}
solver: {tolerance: auto, newton_steps: 0, petsc: ""}
output: {every: auto, history_every: auto, fields: all}
checkpoint: {every: 0, wall_minutes: 30, keep: 2}
contact: {stiffness: auto, distance: auto, friction: 0, self: true, method: none}
