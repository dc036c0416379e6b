# A cloth is thrown with a twist, tumbles through the air and lands on a ball. This coarse preview
# takes a second; final.yaml follows it. Units: m, kg, s.
gravity: [0, 0, -9.81]
bodies:
  cloth:
    type: shell
    mesh: {grid: {min: [-0.5, -0.5], max: [0.5, 0.5], cells: [14, 14]}}
    transform: {translate: [-1, 0, 2.9]}
    material: {model: kirchhoff-love, young: 2e5, poisson: 0.3, density: 400, thickness: 5e-4}
    initial: {velocity: [3, 0, 4 + 12 * y^2], angular_velocity: [2, -6, 0]}
loads:
  air: {wind: {velocity: [0, 0, 0], drag: 0.2}}
obstacles:
  floor: {plane: {point: [0, 0, 0], normal: [0, 0, 1]}}
  ball: {sphere: {center: [2.2, 0.35, 0.25], radius: 0.25}}
contact: {friction: 0.5}
time: {step: 1/96, end: 1.75}
output: {every: 1/48}
