# At step 3 a program set a force on the bar, scaled the push by -2, and pulled a vertex.
bodies:
  bar:
    type: solid
    mesh: {box: {min: [0, 0, 0], max: [0.2, 0.1, 0.1], cells: [2, 1, 1]}}
    material: {model: neo-hookean, young: 1e5, poisson: 0.3, density: 1000}
constraints:
  wall: {body: bar, where: x < 1e-9}
loads:
  push: {body: bar, where: x > 0.19, force: [0, 1, 0]}
solver: {tolerance: 1e-10}
time: {step: 0.01, end: 0.1}
output: {every: 0}
