# Tousled auburn hair in a low sun:  pliant-post render hair.out --hair auburn.yaml
preset: red
color: "#7a3418"
primary: {color: [1, 0.95, 0.85], strength: 0.25, width: 2.5}
glints: {color: "#ffb060", strength: 1.5}
rim: {strength: 1.2}
strands: {count: 50, clump: 0.7, wave: 0.3, frizz: 0.3}
lights:
  - {azimuth: -40, elevation: 30, color: [1, 0.95, 0.85], strength: 1.2}
  - {azimuth: 160, elevation: 10, color: [1, 0.9, 0.8], strength: 0.7}
background: "#20242c"
