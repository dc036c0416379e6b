# Six soft bars and two rings tumble into a heap. Each is reduced to 40 shapes that ride on a rigid
# frame. The first run makes those, and later ones find them in the cache. Units: m, kg, s.
gravity: [0, 0, -9.81]
bodies:
  bars:
    type: solid
    mesh: {box: {min: [-0.2, -0.025, -0.02], max: [0.2, 0.025, 0.02], cells: [16, 2, 2]}}
    copies:
      - {translate: [0, -0.08, 0.04]}
      - {rotate: {axis: [0, 0.2, 1], degrees: 20}, translate: [0, 0.1, 0.07]}
      - {rotate: {axis: [0.1, 0, 1], degrees: 80}, translate: [-0.07, 0, 0.17]}
      - {rotate: {axis: [0.1, 0, 1], degrees: 105}, translate: [0.1, 0, 0.18]}
      - {rotate: {axis: [0, 0.3, 1], degrees: 40}, translate: [0, 0, 0.47]}
      - {rotate: {axis: [0.2, 0, 1], degrees: -45}, translate: [0, 0, 0.8]}
    material: &rubber {model: stvk, young: 3e5, poisson: 0.3, density: 1000}
    initial: {angular_velocity: [0.3, 0, 1]}
    damping: {stiffness: 0.005}
    reduce: {modes: 40}
  rings:
    type: solid
    mesh: meshes/ring.msh
    copies:
      - {rotate: {axis: [0, 1, 0], degrees: 15}, translate: [0, 0, 0.31]}
      - {scale: 0.8, rotate: {axis: [1, 0, 0], degrees: 25}, translate: [0.02, 0, 0.63]}
    material: {<<: *rubber, young: 5e4, density: 300}
    damping: {stiffness: 0.005}
    reduce: {modes: 40}
obstacles:
  floor: {plane: {point: [0, 0, 0], normal: [0, 0, 1]}}
contact: {friction: 0.6}
time: {step: 0.01, end: 2}
output: {every: 0.04}
