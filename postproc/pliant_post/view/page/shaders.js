// The programs for surfaces, and for planes and the shadows on them. They do little for each pixel,
// since a browser without a graphics card does it on the cores that the solver needs.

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

// The lights move with the camera, and both sides are lit.
export const surfaceProgram = (isMapped, hasEdges) => ({
  vertex: `${VERTEX}
out vec4 light; // diffuse and glossy, in front and behind
out vec3 corner;
out float share;

const vec3 KEY = normalize(vec3(-0.55, 0.55, 0.63)), FILL = normalize(vec3(0.3, -0.3, 0.9));
const vec3 HALFWAY = normalize(KEY + vec3(0, 0, 1));

vec2 lighting(vec3 n) {
  float diffuse = 0.5 + 0.05 * n.y + 0.45 * max(dot(n, KEY), 0.0) + 0.15 * max(dot(n, FILL), 0.0);
  return vec2(diffuse, 0.08 * pow(max(dot(n, HALFWAY), 0.0), 16.0));
}

void main() {
  gl_Position = project(position);
  vec3 n = normal * axes / max(length(normal), 1e-30);
  light = vec4(lighting(n), lighting(-n));
  corner = vec3(equal(ivec3(gl_VertexID % 3), ivec3(0, 1, 2)));
  share = shade;
}`,
  fragment: `${FRAGMENT}
in vec4 light;
in vec3 corner;
in float share;
uniform vec4 colour;
uniform sampler2D colourMap;
const float STOPS = ${COLOUR_MAP.length}.0;

void main() {
  vec2 side = gl_FrontFacing ? light.xy : light.zw;
#if ${+isMapped}
  vec3 base = textureLod(colourMap, vec2((0.5 + (STOPS - 1.0) * share) / STOPS, 0), 0.0).rgb;
#else
  vec3 base = colour.rgb;
#endif
  pixel = vec4(base * side.x + side.y, colour.a);
#if ${+hasEdges}
  vec3 away = corner / fwidth(corner);
  pixel.rgb *= 0.55 + 0.45 * min(min(away.x, away.y), min(away.z, 1.0));
#endif
}`,
});

// Flattens what it draws into a plane along the sun's rays, in a tone that fades from the origin.
export const planeProgram = () => ({
  vertex: `${VERTEX}
uniform mat3 placing;
uniform vec3 shift, origin, planeNormal, sun;
uniform float radius, darkness;
out float tone;

void main() {
  vec3 point = placing * position + shift;
  point -= dot(point - origin, planeNormal) / dot(sun, planeNormal) * sun;
  gl_Position = project(point);
  tone = darkness * (1.0 - smoothstep(0.4, 1.0, distance(point, origin) / radius));
}`,
  fragment: `${FRAGMENT}
in float tone;

void main() {
  pixel = vec4(vec3(${BACKGROUND}) - tone * vec3(1.0, 0.97, 0.9), 1);
}`,
});
