# A strain limit in explicit steps, and then in implicit ones.
gravity: [9, 0, -4]
bodies:
  cloth:
    type: shell
    mesh: {grid: {min: [0, 0], max: [0.2, 0.1], cells: [2, 1]}}
    material: {model: mass-spring, k_stretch: 2, k_shear: 1, k_bend: 0.1, areal_density: 1}
    strain_limit: 0.02
constraints:
  rail: {where: x < 0.01}
contact: {method: none}
stages:
  - {integrator: newmark, beta: 0, step: auto, end: 0.1}
  - {step: 0.01, end: 0.14}
solver: {tolerance: 1e-10}
output: {every: 0, history_every: 1, fields: [displacement]}
checkpoint: {every: 0.06, keep: 3}
