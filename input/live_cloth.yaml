# A cloth of 30 × 30 cells swings down from two corners onto a ball. It is made to be pulled about
# in `pliant-post view`: for quick steps, its contact is by penalty, and not with itself.
# Units: m, kg, s.
gravity: [0, 0, -9.81]
bodies:
  cloth:
    type: shell
    mesh: {grid: {min: [-0.5, -1], max: [0.5, 0], cells: [30, 30]}}
    transform: {translate: [0, 0, 1.2]}
    material: {model: mass-spring, k_stretch: 120, k_shear: 8, k_bend: 4, areal_density: 0.2}
    damping: {mass: 0.5}
constraints:
  pegs: {where: y > -1e-9 && abs(x) > 0.499}
obstacles:
  ball: {sphere: {center: [0.1, -0.15, 0.5], radius: 0.22}}
  floor: {plane: {point: [0, 0, 0], normal: [0, 0, 1]}}
contact: {method: penalty, distance: 0.01, self: false}
time: {integrator: backward-euler, step: 0.02, end: 5}
solver: {tolerance: 0.05}
output: {every: 0.04}
