# The barrier with friction: a brick sticks, a sheet slides on it, and a cord lies on a distance grid.
gravity: [1, 0, -9.81]
bodies:
  brick:
    type: rigid
    mesh: {box: {min: [0, 0, 0.002], max: [0.4, 0.3, 0.1], cells: [1, 1, 1]}}
    material: {density: 500}
  sheet:
    type: shell
    mesh: {grid: {min: [0.05, 0.06], max: [0.27, 0.22], cells: [2, 1]}}
    transform: {translate: [0, 0, 0.104]}
    material:
      {model: baraff-witkin, k_stretch: 200, k_shear: 50, k_bend: 1e-3, areal_density: 0.5, thickness: 0.002}
    initial: {velocity: [0.4, 0.1, 0]}
  cord:
    type: rod
    mesh: {curve: {points: [1.1 + 0.2 * s, 0.2, 0.108], segments: 2}}
    material: {model: elastic-rod, young: 1e6, poisson: 0.3, density: 1000, radius: 0.005}
obstacles:
  floor: {plane: {point: [0, 0, 0], normal: [0, 0, 1]}, motion: {translate: [0, 0.05 * t^2, 0]}}
  slab: {sdf: slab.h5}
contact: {method: barrier, distance: 0.004, friction: {static: 0.5, kinetic: 0.3}}
time: {step: 0.01, end: 0.08}
solver: {tolerance: 1e-10}
output: {every: 0, history_every: 1, fields: [displacement]}
checkpoint: {every: 0.05}
