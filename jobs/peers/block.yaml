# The benchmark's block: soft rubber, clamped at one end and let go. Each cell holds 6 tets.
# solids.py says the same to the peers. Units: m, kg, s.
bodies:
  beam:
    type: solid
    mesh:
      box: {min: [0, 0, 0], max: [1, 0.2, 0.2], cells: [100, 20, 20]}
    material: {model: neo-hookean, young: 1e6, poisson: 0.4, density: 1000}
gravity: [0, 0, -9.81]
constraints:
  clamp: {body: beam, where: x < 1e-9}
time: {integrator: newmark, beta: 0.25, gamma: 0.5, step: 0.02, end: 0.2}
output:
  every: 0
  probes:
    tip: {body: beam, at: [1, 0.1, 0.1]}
    # A short explicit run ends with the tip still in free fall, which would prove little.
    near: {body: beam, at: [0.2, 0.1, 0.1]}
