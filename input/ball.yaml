# A viscoelastic ball is dropped. Half of its shear stiffness relaxes within an impact, so each
# bounce is lower, until it lies still. Units: m, kg, s.
gravity: [0, 0, -9.81]
bodies:
  ball:
    type: solid
    mesh: meshes/ball.msh
    transform: {translate: [0, 0, 0.15]}
    material:
      model: neo-hookean
      young: 1e5
      poisson: 0.45
      density: 1100
      prony: [{g: 0.5, tau: 0.005}]
obstacles:
  floor: {plane: {point: [0, 0, 0], normal: [0, 0, 1]}}
contact: {friction: 0.5}
time: {step: 0.001, end: 1}
output:
  every: 0.01
  probes:
    middle: {at: [0, 0, 0.15]}
