# Through the library, a program has put a force on the bar, tripled the load and pulled both bodies.
bodies:
  bar:
    type: solid
    mesh: {box: {min: [0, 0, 0], max: [0.4, 0.1, 0.1], cells: [2, 1, 1]}}
    material: {model: neo-hookean, young: 1e5, poisson: 0.3, density: 1000}
  brick:
    type: rigid
    mesh: {box: {min: [0, 1, 0], max: [0.2, 1.1, 0.1], cells: [1, 1, 1]}}
    material: {density: 500}
constraints:
  wall: {body: bar, where: x < 0.01}
loads:
  push: {body: bar, where: x > 0.39, force: [0, 0, -2]}
contact: {method: none}
time: {step: 0.01, end: 0.08}
solver: {tolerance: 1e-10}
output: {every: 0, history_every: 1, fields: [displacement]}
checkpoint: {every: 0.05}
