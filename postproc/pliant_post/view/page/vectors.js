// Vectors are arrays of three numbers.

export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (k, a) => [k * a[0], k * a[1], k * a[2]];
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const unit = (a) => scale(1 / Math.hypot(...a), a);
export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);

export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

// The sum of three axes, each times its weight.
export const combine = (weights, axes) =>
  axes.map((axis, k) => scale(weights[k], axis)).reduce(add);

// Of a flat array of coordinates.
export const pointAt = (points, k) => [points[3 * k], points[3 * k + 1], points[3 * k + 2]];
