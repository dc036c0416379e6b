# Quadratic and linear tets that relax, and viscous ones that creep, in static steps.
gravity: [0, 0, -9.81]
bodies:
  curved:
    type: solid
    order: 2
    mesh: {box: {min: [0, 0, 0], max: [0.2, 0.1, 0.1], cells: [1, 1, 1]}}
    material:
      {model: neo-hookean, young: 1e5, poisson: 0.3, density: 1000, prony: [{g: 0.4, tau: 0.05}]}
  straight:
    type: solid
    mesh: {box: {min: [0, 1, 0], max: [0.2, 1.1, 0.1], cells: [1, 1, 1]}}
    material:
      model: corotated
      young: 1e5
      poisson: 0.3
      density: 1000
      prony: [{g: 0.3, tau: 0.02}, {g: 0.2, tau: 0.1}]
  viscous:
    type: solid
    mesh: {box: {min: [0, 2, 0], max: [0.2, 2.1, 0.1], cells: [1, 1, 1]}}
    material: {model: stvk, young: 1e5, poisson: 0.3, density: 1000, viscosity: 2000}
constraints:
  a: {body: curved, where: x < 0.01}
  b: {body: straight, where: x < 0.01}
  c: {body: viscous, where: x < 0.01}
contact: {method: none}
time: {integrator: static, step: 0.01, end: 0.08}
solver: {tolerance: 1e-10}
output: {every: 0, history_every: 1, fields: [displacement]}
checkpoint: {every: 0.05}
