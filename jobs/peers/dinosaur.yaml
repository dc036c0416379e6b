# The benchmark's dinosaur: hard rubber, held by its soles and let go. Its tail is free. The mesh is
# not part of Pliant; `jobs/benchmark --help` says where it is published. solids.py says the same to
# the peer. Units: m, kg, s.
bodies:
  dinosaur:
    type: solid
    mesh: dinosaur.msh
    material: {model: neo-hookean, young: 1e7, poisson: 0.4, density: 1000}
gravity: [0, -9.81, 0]
constraints:
  soles: {body: dinosaur, where: {box: [[-1, -1, -0.1], [1, -0.48, 1]]}}
time: {integrator: newmark, beta: 0.25, gamma: 0.5, step: 0.02, end: 0.2}
output: {every: 0}
