# A door closes on a hollow rubber seal, and then slides sideways: friction rolls the seal over. The
# rubber is nearly incompressible (ν = 0.499), which would lock linear tets. Units: mm, tonne, s.
gravity: [0, 0, -9810]
bodies:
  seal:
    type: solid
    mesh: meshes/seal.msh
    material: {model: mooney-rivlin, c10: 0.4, c01: 0.1, bulk: 500, density: 1.1e-9}
constraints:
  glue: {where: z < 1e-9}
obstacles:
  door:
    plane: {point: [0, 0, 17.2], normal: [0, 0, -1]}
    motion: {translate: {keyframes: [[0, [0, 0, 0]], [0.5, [0, 0, -7]], [1, [6, 0, -7]]]}}
contact: {friction: 0.5}
time: {integrator: static, step: 0.025, end: 1}
