# The plate of NAFEMS LE10, under pressure. jobs/benchmark makes its mesh from plate.geo, and
# calculix.py says the same to CalculiX. Units: m, kg, s.
bodies:
  plate:
    type: solid
    mesh: plate.msh
    material: {model: linear, young: 210e9, poisson: 0.3, density: 7800}
constraints:
  cut_x: {body: plate, where: {group: cut_x}, displacement: [0, free, free]}
  cut_y: {body: plate, where: {group: cut_y}, displacement: [free, 0, free]}
  rim: {body: plate, where: {group: rim}, displacement: [0, 0, free]}
  equator: {body: plate, where: {group: equator}, displacement: [free, free, 0]}
loads:
  pressure: {body: plate, where: {group: top}, pressure: 1e6}
time: {integrator: static, step: 1, end: 1}
solver: {newton_steps: 1}
output: {every: 0, fields: [displacement, stress]}
