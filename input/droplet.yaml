# Surface tension rounds a cube of soft gel, 1 mm wide, as fast as its viscosity allows. Tension
# over shear modulus is a length, here 1 mm: what is smaller than that gets round. Units: m, kg, s.
bodies:
  gel:
    type: solid
    mesh: {box: {min: [-5e-4, -5e-4, -5e-4], max: [5e-4, 5e-4, 5e-4], cells: [8, 8, 8]}}
    order: 2
    material:
      model: mooney-rivlin
      c10: 15
      c01: 0
      bulk: 1e4
      density: 1000
      viscosity: 10
      surface_tension: 0.03
time: {integrator: backward-euler, step: 0.02, end: 1}
output:
  every: 0.04
  probes:
    corner: {at: [5e-4, 5e-4, 5e-4]}
    face: {at: [0, 0, 5e-4]}
