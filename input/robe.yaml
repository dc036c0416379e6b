# A robe hangs from the shoulders of a figure that walks. Each limb moves with its `parent`, and
# swings by smooth keyframes that repeat. Units: m, kg, s.
gravity: [0, 0, -9.81]
bodies:
  robe:
    type: shell
    mesh:
      surface:
        points:
          - (0.17 + 0.17 * (1 - v)) * cos(2 * pi * u)
          - (0.17 + 0.17 * (1 - v)) * sin(2 * pi * u)
          - 0.3 + 1.05 * v
        cells: [48, 36]
        closed: [true, false]
    material: {model: kirchhoff-love, young: 2e5, poisson: 0.3, density: 300, thickness: 1e-3}
    damping: {mass: 1}
constraints:
  collar: {where: z > 1.349, motion: {parent: torso}}
obstacles:
  floor: {plane: {point: [0, 0, 0], normal: [0, 0, 1]}}
  torso:
    capsule: {from: [0, 0, 1], to: [0, 0, 1.34], radius: 0.16}
    motion:
      rotate: {axis: [0, 0, 1], degrees: 6 * sin(2 * pi * t / 1.2)^3}
      translate: [1.1 * (t - 0.3 * (1 - exp(-t / 0.3))), 0, -0.02 * sin(2 * pi * t / 1.2)^2]
  head:
    sphere: {center: [0, 0, 1.6], radius: 0.11}
    motion: {parent: torso}
  left_thigh:
    capsule: {from: [0, 0.09, 0.9], to: [0, 0.09, 0.5], radius: 0.07}
    motion:
      parent: torso
      rotate: {axis: [0, 1, 0], center: [0, 0, 0.9], degrees: -25 * tanh(3 * t) * sin(2 * pi * t / 1.2)}
  right_thigh:
    capsule: {from: [0, -0.09, 0.9], to: [0, -0.09, 0.5], radius: 0.07}
    motion:
      parent: torso
      rotate: {axis: [0, 1, 0], center: [0, 0, 0.9], degrees: 25 * tanh(3 * t) * sin(2 * pi * t / 1.2)}
  left_shin:
    capsule: {from: [0, 0.09, 0.5], to: [0, 0.09, 0.06], radius: 0.055}
    motion:
      parent: left_thigh
      rotate:
        axis: [0, 1, 0]
        center: [0, 0, 0.5]
        degrees: {keyframes: [[0.3, 0], [0.8, 0], [1.15, 50], [1.5, 0]], smooth: true, repeat: true}
  right_shin:
    capsule: {from: [0, -0.09, 0.5], to: [0, -0.09, 0.06], radius: 0.055}
    motion:
      parent: right_thigh
      rotate:
        axis: [0, 1, 0]
        center: [0, 0, 0.5]
        degrees: {keyframes: [[-0.3, 0], [0.2, 0], [0.55, 50], [0.9, 0]], smooth: true, repeat: true}
contact: {friction: 0.2}
time: {step: 0.02, end: 3}
output: {every: 0.04}
