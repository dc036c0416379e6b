# A puppet of thin rubber bows and turns its shoulders. The animation is a smooth formula, which only
# the means of 48 patches follow; the wrinkles at the waist are physics. Units: m, kg, s.
bodies:
  puppet:
    type: shell
    mesh:
      surface:
        points:
          - (0.13 - 0.05 * v - 0.045 * exp(-300 * (v - 0.72)^2)) * sqrt(1 - 0.98 * v^16) * cos(2 * pi * u)
          - (0.13 - 0.05 * v - 0.045 * exp(-300 * (v - 0.72)^2)) * sqrt(1 - 0.98 * v^16) * sin(2 * pi * u)
          - 0.6 * v
        cells: [56, 56]
        closed: [true, false]
    material: {model: kirchhoff-love, young: 2e5, poisson: 0.3, density: 300, thickness: 2e-3}
    damping: {mass: 5}
    track:
      # A bow about the waist at z = 0.2, by up to 0.6 rad, that grows from z = 0.1 to 0.3.
      guide:
        - (x + 0.1) * (cos(0.6 * sin(pi * t)^2 * min(max(5 * z - 0.5, 0), 1)) - 1) + (z - 0.2) * sin(0.6 * sin(pi * t)^2 * min(max(5 * z - 0.5, 0), 1)) - 0.6 * y * z * sin(2 * pi * t)^3
        - 0.6 * x * z * sin(2 * pi * t)^3
        - (z - 0.2) * (cos(0.6 * sin(pi * t)^2 * min(max(5 * z - 0.5, 0), 1)) - 1) - (x + 0.1) * sin(0.6 * sin(pi * t)^2 * min(max(5 * z - 0.5, 0), 1))
      patches: 48
      max_traction: 1e4   # more than `auto` allows once the wrinkles touch
constraints:
  base: {where: z < 1e-9}
time: {step: 0.02, end: 1}
output: {every: 0.04}
