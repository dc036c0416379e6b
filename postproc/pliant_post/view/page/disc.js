// What stands for a plane: a disc of radius 1 in z = 0, and a grid on it. Both are lists of points,
// close enough for a tone to fade between them.

const RINGS = 6, SPOKES = 24, LINES = 10; // the last to each side

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, k) => first + k);

function polar(ring, spoke) {
  const radius = ring / RINGS, angle = (2 * Math.PI * spoke) / SPOKES;
  return [radius * Math.cos(angle), radius * Math.sin(angle), 0];
}

const QUAD = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]];

export const DISC = range(0, RINGS - 1).flatMap((ring) =>
  range(0, SPOKES - 1).flatMap((spoke) => QUAD.map(([i, j]) => polar(ring + i, spoke + j))),
);

export const GRID = range(-LINES, LINES)
  .flatMap((i) => range(-LINES, LINES - 1).map((j) => [i / LINES, j / LINES, (j + 1) / LINES]))
  .filter(([x, from]) => Math.hypot(x, from) <= 1)
  .flatMap(([x, from, to]) => [[x, from, 0], [x, to, 0], [from, x, 0], [to, x, 0]]);
