// Finds the point of a body that is under the pointer.

import { pointAt } from "./vectors.js";

const REACH = 10; // pixels: a thin rod or a sheet's edge is hard to hit

const projectAll = (camera, points) =>
  Array.from({ length: points.length / 3 }, (_, k) => camera.project(pointAt(points, k)));

// The nearest triangle that covers (x, y), as its depth there and its corner of most weight.
function hit(places, triangles, x, y) {
  const side = (p, q) => (p[0] - x) * (q[1] - y) - (p[1] - y) * (q[0] - x);
  let best = { depth: Infinity };
  for (let k = 0; k < triangles.length; k += 3) {
    const a = places[triangles[k]], b = places[triangles[k + 1]], c = places[triangles[k + 2]];
    const u = side(b, c), v = side(c, a), w = side(a, b);
    if (u * v < 0 || v * w < 0 || w * u < 0 || Math.min(a[2], b[2], c[2]) <= 0) continue;
    const depth = (u + v + w) / (u / a[2] + v / b[2] + w / c[2]);
    if (depth < best.depth) {
      const weights = [u, v, w].map(Math.abs);
      best = { depth, point: triangles[k + weights.indexOf(Math.max(...weights))] };
    }
  }
  return best;
}

// Gives {part, point}, or null.
export function pick(parts, camera, x, y) {
  const opaque = parts.filter(({ isOpaque }) => isOpaque);
  const images = opaque.map((part) => ({ part, places: projectAll(camera, part.points) }));
  let front = { depth: Infinity };
  for (const { part, places } of images) {
    const found = hit(places, part.triangles, x, y);
    if (found.depth < front.depth) front = { ...found, part };
  }
  if (front.part?.look === "body") return front;
  let [nearest, least] = [null, REACH];
  for (const { part, places } of images.filter((image) => image.part.look === "body")) {
    places.forEach(([px, py, depth], point) => {
      const distance = Math.hypot(px - x, py - y);
      if (distance < least && depth > 0 && depth < front.depth) {
        [nearest, least] = [{ part, point }, distance];
      }
    });
  }
  return nearest;
}
