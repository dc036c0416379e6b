# One sheet tracks the plate of the stored run, and the edge of another follows its sheet.
gravity: [0, 0, -9.81]
bodies:
  plate:
    type: shell
    mesh: {grid: {min: [0, 2], max: [1, 2.2], cells: [5, 2]}}
    material: {model: discrete-shell, k_bend: 0.01, k_length: 300, k_area: 2000, areal_density: 2}
    track: {guide: ../.., patches: 3}
  sheet:
    type: shell
    mesh: {grid: {min: [0, 1], max: [1, 1.2], cells: [2, 1]}}
    material: {model: discrete-shell, k_bend: 0.01, k_length: 300, k_area: 2000, areal_density: 2}
constraints:
  lead: {body: sheet, where: x < 0.01, follow: {guide: ../..}}
loads:
  push: {body: plate, where: x > 0.9, force: [0, 1, 2]}
contact: {method: none}
time: {step: 0.01, end: 0.06}
solver: {tolerance: 1e-10}
output: {every: 0, history_every: 1, fields: [displacement]}
checkpoint: {every: 0.04}
