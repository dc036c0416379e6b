# Reduced bodies, one held and one tumbling.
gravity: [0, 0, -9.81]
bodies:
  held:
    type: solid
    mesh: {box: {min: [0, 0, 0], max: [0.5, 0.1, 0.07], cells: [2, 1, 1]}}
    material: {model: stvk, young: 1e5, poisson: 0.3, density: 1000}
    reduce: {modes: 4, cache: none}
  free:
    type: solid
    mesh: {box: {min: [0, 1, 0], max: [0.5, 1.1, 0.07], cells: [2, 1, 1]}}
    material: {model: stvk, young: 1e5, poisson: 0.3, density: 1000}
    initial: {angular_velocity: [1, 8, 3], velocity: [0, 0, 4 * x^2]}
    reduce: {modes: 2, derivatives: false, cache: none}
constraints:
  wall: {body: held, where: x < 0.01}
contact: {method: none}
time: {step: 0.01, end: 0.08}
solver: {tolerance: 1e-10}
output: {every: 0, history_every: 1, fields: [displacement]}
checkpoint: {every: 0.05}
