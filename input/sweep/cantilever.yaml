# A steel cantilever with a load of 100 N at its tip. sweep.py varies its height. Units: m, N.
bodies:
  beam:
    type: solid
    mesh: {box: {min: [0, 0, 0], max: [1, 0.04, 0.04], cells: [30, 1, 2]}}
    order: 2
    material: {model: linear, young: 2e11, poisson: 0.3, density: 7850}
constraints:
  wall: {body: beam, where: x < 1e-9}
loads:
  push: {body: beam, where: x > 1 - 1e-9, force: [0, 0, -100]}
time: {integrator: static, step: 1, end: 1}
output:
  probes:
    tip: {body: beam, at: [1, 0.02, 0]}
