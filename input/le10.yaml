# NAFEMS's benchmark LE10: a thick elliptic plate with a hole is held at its rim, and pressed from
# above. This is a quarter of it. The stress `d.syy` in history.csv should be -5.38e6, and on this
# coarse mesh is 1 % more. Units: m, kg, s.
bodies:
  plate:
    type: solid
    mesh: meshes/le10.msh
    material: {model: linear, young: 210e9, poisson: 0.3, density: 7800}
constraints:
  cut_x: {where: x < 1e-9, symmetry: [1, 0, 0]}
  cut_y: {where: y < 1e-9, symmetry: [0, 1, 0]}
  rim: {where: {group: rim}, displacement: [0, 0, free]}
  waist: {where: {group: waist}, displacement: [free, free, 0]}
loads:
  press: {where: {group: top}, pressure: 1e6 * t}
time: {integrator: static, step: 1, end: 1}
output:
  probes:
    d: {at: [2, 0, 0.3], fields: [stress]}
