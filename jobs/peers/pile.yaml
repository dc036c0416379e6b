# The benchmark's pile: 20 tilted soft blocks, of 25,920 tets in all, fall into a box and on one
# another. Units: m, kg, s.
gravity: [0, 0, -9.81]
bodies:
  layer1: &layer
    type: solid
    mesh: {box: {min: [-0.05, -0.05, -0.05], max: [0.05, 0.05, 0.05], cells: [6, 6, 6]}}
    transform: {rotate: {axis: [1, 2, 0], degrees: 12}, translate: [0.01, 0.01, 0.07]}
    copies:
      - {translate: [-0.075, -0.075, 0]}
      - {translate: [0.075, -0.075, 0]}
      - {translate: [-0.075, 0.075, 0]}
      - {translate: [0.075, 0.075, 0]}
    material: {model: neo-hookean, young: 5e4, poisson: 0.4, density: 1000}
    damping: {stiffness: 0.005}
  layer2:
    <<: *layer
    transform: {rotate: {axis: [0, 1, 2], degrees: 25}, translate: [-0.02, 0.02, 0.2]}
  layer3:
    <<: *layer
    transform: {rotate: {axis: [2, 0, 1], degrees: 20}, translate: [0.02, -0.02, 0.335]}
  layer4:
    <<: *layer
    transform: {rotate: {axis: [1, -1, 0], degrees: 20}, translate: [-0.02, -0.02, 0.475]}
  layer5:
    <<: *layer
    transform: {rotate: {axis: [2, 1, 1], degrees: 25}, translate: [0.02, 0.02, 0.62]}
obstacles:
  box: {box: {min: [-0.18, -0.18, 0], max: [0.18, 0.18, 0.75]}, inside: true}
contact: {friction: 0.3}
time: {step: 0.01, end: 0.5}
output: {every: 0.05}
