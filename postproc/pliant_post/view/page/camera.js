// A camera that turns about a point. Places in the window are in CSS pixels from its top left.

import { add, clamp, combine, cross, dot, pointAt, scale, subtract } from "./vectors.js";

const SLOPE = Math.tan(Math.PI / 12); // of the top of the picture
const FILL = 0.82; // of the picture, which leaves room for motion
const TURN = 0.007; // radians for a pixel

export class Camera {
  // The level axes are to the right, to the front and up.
  constructor(canvas, levelAxes, towardEye) {
    this.canvas = canvas;
    this.levelAxes = levelAxes;
    const [right, front, up] = levelAxes.map((axis) => dot(axis, towardEye));
    this.azimuth = Math.atan2(right, front);
    this.elevation = Math.asin(up);
    this.centre = [0, 0, 0];
    this.distance = 1;
    this.orbit(0, 0);
  }

  get eye() {
    return add(this.centre, scale(this.distance, this.axes[2]));
  }

  // Of the picture's right and top edges.
  get slopes() {
    return [(SLOPE * this.canvas.clientWidth) / this.canvas.clientHeight, SLOPE];
  }

  // The length that a pixel shows at a depth.
  pixel(depth) {
    return (2 * SLOPE * depth) / this.canvas.clientHeight;
  }

  // Sets the axes: to the right, upward and toward the eye.
  orbit(dx, dy) {
    const turn = (this.azimuth -= TURN * dx);
    const rise = (this.elevation = clamp(this.elevation + TURN * dy, -Math.PI / 2, Math.PI / 2));
    const [sin, cos, level] = [Math.sin(turn), Math.cos(turn), Math.cos(rise)];
    const right = combine([cos, -sin, 0], this.levelAxes);
    const towardEye = combine([level * sin, level * cos, Math.sin(rise)], this.levelAxes);
    this.axes = [right, cross(towardEye, right), towardEye];
  }

  // The move across the view that shifts the image of something at a depth by so many pixels.
  shift(dx, dy, depth) {
    return scale(this.pixel(depth), combine([dx, -dy, 0], this.axes));
  }

  pan(dx, dy) {
    this.centre = subtract(this.centre, this.shift(dx, dy, this.distance));
  }

  zoom(factor) {
    this.distance = clamp(this.distance * factor, 1e-3, 1e5);
  }

  // Frames the points of some flat arrays.
  fit(clouds) {
    const [low, high] = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
    const eachPoint = (visit) => {
      for (const points of clouds) {
        for (let k = 0; k < points.length / 3; k++) {
          visit(this.axes.map((axis) => dot(axis, pointAt(points, k))));
        }
      }
    };
    eachPoint((place) =>
      place.forEach((x, k) => ([low[k], high[k]] = [Math.min(low[k], x), Math.max(high[k], x)])),
    );
    const middle = scale(0.5, add(low, high));
    const [wide, tall] = this.slopes.map((slope) => FILL * slope);
    this.centre = combine(middle, this.axes);
    this.distance = Math.hypot(...subtract(high, low));
    eachPoint((place) => {
      const [x, y, z] = subtract(place, middle);
      this.distance = Math.max(this.distance, z + Math.abs(x) / wide, z + Math.abs(y) / tall);
    });
  }

  // A point's place in the window, and its depth.
  project(point) {
    const offset = subtract(point, this.centre);
    const depth = this.distance - dot(offset, this.axes[2]);
    const x = this.canvas.clientWidth / 2 + dot(offset, this.axes[0]) / this.pixel(depth);
    const y = this.canvas.clientHeight / 2 - dot(offset, this.axes[1]) / this.pixel(depth);
    return [x, y, depth];
  }

  // The point that project() takes to this place and depth.
  unproject(x, y, depth) {
    const { clientWidth, clientHeight } = this.canvas;
    const across = this.shift(x - clientWidth / 2, y - clientHeight / 2, depth);
    return add(subtract(this.eye, scale(depth, this.axes[2])), across);
  }
}
