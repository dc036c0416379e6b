# Adaptive steps, with penalty contact and friction.
gravity: [2, 0, -9.81]
bodies:
  cloth:
    type: shell
    mesh: {grid: {min: [0, 0], max: [0.2, 0.1], cells: [2, 1]}}
    transform: {rotate: {axis: [0, 1, 0], degrees: -10}}
    material: {model: mass-spring, k_stretch: 20, k_shear: 10, k_bend: 1, areal_density: 1}
obstacles:
  floor: {plane: {point: [0, 0, -0.001], normal: [0, 0, 1]}}
contact: {stiffness: 50, friction: 0.5}
time: {integrator: rk, tolerance: 1e-3, end: 0.06}
output: {every: 0, history_every: 1, fields: [displacement]}
checkpoint: {every: 0.04}
