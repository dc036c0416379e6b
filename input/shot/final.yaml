# The shot of preview.yaml on 120 x 120 vertices: the same motion, with wrinkles. First run
# preview.yaml into preview.out beside this file, or name another run by
# --set bodies.cloth.track.guide=DIR. Units: m, kg, s.
gravity: [0, 0, -9.81]
bodies:
  cloth:
    type: shell
    mesh: {grid: {min: [-0.5, -0.5], max: [0.5, 0.5], cells: [119, 119]}}
    transform: {translate: [-1, 0, 2.9]}
    material: {model: kirchhoff-love, young: 2e5, poisson: 0.3, density: 400, thickness: 5e-4}
    initial: {velocity: [3, 0, 4 + 12 * y^2], angular_velocity: [2, -6, 0]}
    track: {guide: preview.out, patches: 49}
loads:
  air: {wind: {velocity: [0, 0, 0], drag: 0.2}}
obstacles:
  floor: {plane: {point: [0, 0, 0], normal: [0, 0, 1]}}
  ball: {sphere: {center: [2.2, 0.35, 0.25], radius: 0.25}}
contact: {friction: 0.5}
time: {step: 1/96, end: 1.75}
output: {every: 1/48}
