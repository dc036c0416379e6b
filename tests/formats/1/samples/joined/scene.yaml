# A turning clamp holds a wire, which carries a bob; another turns a plate, which has a cord tied on.
gravity: [0, 0, -9.81]
bodies:
  wire:
    type: rod
    mesh: {curve: {points: [0.3 * s, 0.03 * s^2, 0], segments: 3}}
    material:
      {model: elastic-rod, young: 1e8, poisson: 0.3, density: 1000, radius: 0.005, inextensible: true}
  bob:
    type: rigid
    mesh: {box: {min: [0.3, 0.02, -0.02], max: [0.34, 0.06, 0.02], cells: [1, 1, 1]}}
    material: {density: 500}
  plate:
    type: shell
    mesh: {grid: {min: [0, 1], max: [0.2, 1.1], cells: [2, 1]}}
    material: {model: kirchhoff-love, young: 1e7, poisson: 0.3, density: 500, thickness: 0.004}
  cord:
    type: rod
    mesh: {curve: {points: [0.2 + 0.1 * s, 1.04, 0], segments: 2}}
    material: {model: elastic-rod, young: 1e6, poisson: 0.3, density: 1000, radius: 0.002}
constraints:
  chuck:
    body: wire
    where: {ends: first}
    clamp: true
    twist: 5 * t
    motion: {rotate: {axis: [1, 2, 3], degrees: 200 * t}}
  neck: {body: wire, where: {ends: last}, attach: bob, clamp: true}
  vice:
    body: plate
    where: x < 0.01
    clamp: true
    motion: {rotate: {axis: [1, 4, 1], center: [0, 1, 0], degrees: 200 * t}}
  knot: {body: cord, where: {ends: first}, attach: plate}
contact: {method: none}
time: {integrator: generalized-alpha, rho_inf: 0.5, step: 0.01, end: 0.08}
solver: {tolerance: 1e-10}
output: {every: 0, history_every: 1, fields: [displacement]}
checkpoint: {every: 0.05}
