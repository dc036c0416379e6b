// The two programs: one for surfaces, and one for planes and the shadows on them.

// Viridis less its darkest fifth, as in `pliant-post render`.
export const COLOUR_MAP = [
  [0.25, 0.27, 0.53],
  [0.19, 0.41, 0.56],
  [0.14, 0.53, 0.56],
  [0.13, 0.66, 0.52],
  [0.33, 0.77, 0.41],
  [0.65, 0.86, 0.21],
  [0.99, 0.91, 0.14],
];
export const BACKGROUND = [0.965, 0.97, 0.98];

const VERTEX = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in float shade;
uniform vec3 eye;
uniform mat3 axes;
uniform vec3 lens; // the slopes of the right and top edges, and the least depth

// A perspective with no far limit.
vec4 project(vec3 point) {
  vec3 seen = (point - eye) * axes;
  return vec4(seen.xy / lens.xy, -seen.z - 2.0 * lens.z, -seen.z);
}
`;
const FRAGMENT = `#version 300 es
precision highp float;
out vec4 pixel;
`;

export const SURFACE = {
  vertex: `${VERTEX}
out vec3 facing, corner;
out float share;

void main() {
  gl_Position = project(position);
  facing = normal * axes / max(length(normal), 1e-30);
  corner = vec3(equal(ivec3(gl_VertexID % 3), ivec3(0, 1, 2)));
  share = shade;
}`,
  fragment: `${FRAGMENT}
in vec3 facing, corner;
in float share;
uniform vec4 colour;
uniform sampler2D colourMap;
uniform float mapped, edges; // 0 or 1

const vec3 KEY = normalize(vec3(-0.55, 0.55, 0.63)), FILL = normalize(vec3(0.3, -0.3, 0.9));
const vec3 HALFWAY = normalize(KEY + vec3(0, 0, 1));
const float STOPS = ${COLOUR_MAP.length}.0;

void main() {
  vec3 n = normalize(gl_FrontFacing ? facing : -facing), base = colour.rgb;
  if (mapped > 0.0) base = texture(colourMap, vec2((0.5 + (STOPS - 1.0) * share) / STOPS, 0)).rgb;
  float light = 0.52 + 0.05 * n.y + 0.5 * max(dot(n, KEY), 0.0) + 0.17 * max(dot(n, FILL), 0.0);
  vec3 lit = base * light + 0.1 * pow(max(dot(n, HALFWAY), 0.0), 32.0);
  if (edges > 0.0) {
    vec3 away = corner / fwidth(corner);
    lit *= 0.55 + 0.45 * min(min(away.x, away.y), min(away.z, 1.0));
  }
  pixel = vec4(lit, colour.a);
}`,
};

// A shadow is a surface that the sun flattens into the plane, in a darker tone of the same pattern.
export const PLANE = {
  vertex: `${VERTEX}
uniform vec3 origin, sun;
uniform mat3 planeAxes;
uniform float radius;
out vec3 place; // across the plane in units of its radius, and the height

void main() {
  float height = dot(position - origin, planeAxes[2]);
  vec3 point = position - height / dot(sun, planeAxes[2]) * sun;
  gl_Position = project(point);
  place = vec3(((point - origin) * planeAxes).xy / radius, height);
}`,
  fragment: `${FRAGMENT}
in vec3 place;
uniform float darkness;

void main() {
  vec2 cell = 12.0 * place.xy, away = abs(fract(cell) - 0.5) / fwidth(cell);
  float line = 1.0 - min(min(away.x, away.y), 1.0);
  float strength = 1.0 - smoothstep(0.35, 1.0, length(place.xy));
  if (strength == 0.0 || (darkness > 0.0 && place.z < -1e-3)) discard;
  float tone = strength * (0.07 + 0.05 * line + darkness);
  pixel = vec4(vec3(${BACKGROUND}) - tone * vec3(1.0, 0.97, 0.9), 1);
}`,
};
