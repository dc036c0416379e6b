# A sheet is let go from a bar that it lies within, and falls off it; another stays attached.
gravity: [0, 0, -9.81]
bodies:
  sheet:
    type: shell
    mesh: {grid: {min: [0, 0], max: [0.2, 0.1], cells: [2, 1]}}
    material: {model: discrete-shell, k_bend: 0.001, k_length: 30, k_area: 200, areal_density: 1}
  other:
    type: shell
    mesh: {grid: {min: [0, 0.3], max: [0.2, 0.4], cells: [2, 1]}}
    material: {model: discrete-shell, k_bend: 0.001, k_length: 30, k_area: 200, areal_density: 1}
obstacles:
  bar: {capsule: {from: [0, -0.1, 0], to: [0, 0.5, 0], radius: 0.01}}
constraints:
  peg: {body: sheet, where: x < 0.01, attach: bar, until: 0.03}
  nail: {body: other, where: x < 0.01, attach: bar}
time: {step: 0.01, end: 0.09}
solver: {tolerance: 1e-10}
output: {every: 0, history_every: 1, fields: [displacement]}
checkpoint: {every: 0.05}
