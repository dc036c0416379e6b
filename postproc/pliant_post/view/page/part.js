// The triangles of a body or an obstacle, and the numbers that are drawn for each of their corners.

const CREASE = Math.cos((40 * Math.PI) / 180);
export const CORNER_SIZE = 7; // position, normal and shade

// For each triangle, a normal as long as twice its area.
function faceNormals(points, triangles, normals) {
  for (let k = 0; k < triangles.length; k += 3) {
    const a = 3 * triangles[k], b = 3 * triangles[k + 1], c = 3 * triangles[k + 2];
    const ux = points[b] - points[a], vx = points[c] - points[a];
    const uy = points[b + 1] - points[a + 1], vy = points[c + 1] - points[a + 1];
    const uz = points[b + 2] - points[a + 2], vz = points[c + 2] - points[a + 2];
    normals[k] = uy * vz - uz * vy;
    normals[k + 1] = uz * vx - ux * vz;
    normals[k + 2] = ux * vy - uy * vx;
  }
  return normals;
}

function areAlike(normals, a, b) {
  const dot = (p, q) =>
    normals[p] * normals[q] + normals[p + 1] * normals[q + 1] + normals[p + 2] * normals[q + 2];
  return dot(a, b) >= CREASE * Math.sqrt(dot(a, a) * dot(b, b));
}

// Corners at one point share a normal unless a crease parts them. Each gets the first that it may
// share with.
function smoothingLeaders(pointCount, triangles, normals) {
  const leaders = new Uint32Array(triangles.length);
  const newest = new Int32Array(pointCount).fill(-1);
  const older = new Int32Array(triangles.length);
  triangles.forEach((point, corner) => {
    let leader = newest[point];
    while (leader >= 0 && !areAlike(normals, corner - (corner % 3), leader - (leader % 3))) {
      leader = older[leader];
    }
    if (leader < 0) {
      older[corner] = newest[point];
      leader = newest[point] = corner;
    }
    leaders[corner] = leader;
  });
  return leaders;
}

export class Part {
  constructor(description, triangles, points) {
    Object.assign(this, description, { triangles, points, shades: [], isStale: true });
    this.isOpaque = this.look === "body" || this.look === "solid";
    this.normals = faceNormals(points, triangles, new Float32Array(triangles.length));
    this.leaders = smoothingLeaders(points.length / 3, triangles, this.normals);
    this.corners = new Float32Array(CORNER_SIZE * triangles.length);
  }

  // Takes what a state has for it.
  update(arrays) {
    for (const kind of ["points", "shades"]) {
      const array = arrays.get(`${kind} ${this.surface}`);
      if (array) Object.assign(this, { [kind]: array, isStale: true });
    }
  }

  fillCorners(onCells) {
    const { points, triangles, leaders, shades, corners } = this;
    const normals = faceNormals(points, triangles, this.normals);
    corners.fill(0);
    for (let k = 0; k < triangles.length; k++) {
      const sum = CORNER_SIZE * leaders[k] + 3, face = k - (k % 3);
      for (let axis = 0; axis < 3; axis++) corners[sum + axis] += normals[face + axis];
    }
    for (let k = 0; k < triangles.length; k++) {
      const at = CORNER_SIZE * k, sum = CORNER_SIZE * leaders[k] + 3, point = triangles[k];
      for (let axis = 0; axis < 3; axis++) {
        corners[at + axis] = points[3 * point + axis];
        corners[at + 3 + axis] = corners[sum + axis];
      }
      if (shades.length) corners[at + 6] = shades[onCells ? Math.floor(k / 3) : point] / 255;
    }
    this.isStale = false;
    return corners;
  }
}
