# A soft raft, which raft.c floats on water. Units: m, kg, s.
gravity: [0, 0, -9.81]
bodies:
  raft:
    type: solid
    mesh: {box: {min: [-1, -0.4, 0], max: [1, 0.4, 0.1], cells: [20, 4, 4]}}
    material: {model: neo-hookean, young: 2e5, poisson: 0.3, density: 600}
    damping: {stiffness: 0.01}
time: {step: 0.01, end: 6}
output:
  every: 0.04
  probes:
    keel: {body: raft, at: [0, 0, 0]}
