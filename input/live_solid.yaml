# A post of soft rubber sways on its foot. Its 6,480 tets are reduced to 20 shapes, so that it
# answers at once when it is pulled in `pliant-post view`. Units: m, kg, s.
gravity: [0, 0, -9.81]
bodies:
  post:
    type: solid
    mesh: {box: {min: [-0.07, -0.05, 0], max: [0.07, 0.05, 0.6], cells: [6, 6, 30]}}
    material: {model: stvk, young: 1.5e6, poisson: 0.3, density: 1000}
    initial: {velocity: [4 * z^2, 0, 0]}
    damping: {stiffness: 0.01}
    reduce: {modes: 20}
constraints:
  foot: {where: z < 1e-9}
time: {step: 0.02, end: 5}
output: {every: 0.04}
