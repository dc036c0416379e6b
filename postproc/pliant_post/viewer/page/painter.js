// Draws the parts and the planes with WebGL 2.

import { CORNER_SIZE } from "./part.js";
import { BACKGROUND, COLOUR_MAP, PLANE, SURFACE } from "./shaders.js";
import { add, combine, dot, scale, subtract } from "./vectors.js";

const COLOURS = {
  solid: [0.78, 0.75, 0.7, 1],
  lining: [0.98, 0.98, 0.96, 1],
  glass: [0.55, 0.55, 0.55, 0.15],
  lacksField: [0.7, 0.7, 0.7, 1],
};
const PLANE_RADIUS = 1.2; // of the scene's size
const SQUARE = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, -1, 0], [1, 1, 0], [-1, 1, 0]];
const SUN = [-0.25, 0.2, 1]; // in the level axes

function compile(gl, { vertex, fragment }) {
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error(`This browser cannot draw the page: ${gl.getProgramInfoLog(program)}`);
  }
  return program;
}

export class Painter {
  constructor(canvas) {
    const gl = (this.gl = canvas.getContext("webgl2", { alpha: false }));
    if (!gl) throw new Error("This browser has no WebGL 2, or has it turned off.");
    this.programs = { surface: compile(gl, SURFACE), plane: compile(gl, PLANE) };
    this.buffers = new Map();
    this.square = gl.createBuffer();
    const texels = Uint8Array.from(COLOUR_MAP.flat(), (share) => Math.round(255 * share));
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    const size = [COLOUR_MAP.length, 1];
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, ...size, 0, gl.RGB, gl.UNSIGNED_BYTE, texels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(...BACKGROUND, 1);
    gl.enable(gl.DEPTH_TEST);
    for (const attribute of [0, 1, 2]) gl.enableVertexAttribArray(attribute);
  }

  setParts(parts) {
    for (const buffer of this.buffers.values()) this.gl.deleteBuffer(buffer);
    this.buffers = new Map(parts.map((part) => [part, this.gl.createBuffer()]));
  }

  set(uniforms) {
    const { gl, program } = this;
    for (const [name, value] of Object.entries(uniforms)) {
      const [place, numbers] = [gl.getUniformLocation(program, name), [value].flat(2)];
      if (numbers.length === 9) gl.uniformMatrix3fv(place, false, numbers);
      else gl[`uniform${numbers.length}fv`](place, numbers);
    }
  }

  use(program, { eye, axes, slopes, distance }) {
    this.gl.useProgram((this.program = program));
    this.set({ eye, axes, lens: [...slopes, distance / 50] });
  }

  upload(buffer, corners) {
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, buffer);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, corners, this.gl.DYNAMIC_DRAW);
  }

  drawBuffer(buffer, count) {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    [3, 3, 1].forEach((size, k) => {
      gl.vertexAttribPointer(k, size, gl.FLOAT, false, 4 * CORNER_SIZE, 12 * k);
    });
    gl.drawArrays(gl.TRIANGLES, 0, count);
  }

  drawPart(part) {
    this.drawBuffer(this.buffers.get(part), part.triangles.length);
  }

  // A plane shows only from its free side. A floor gets shadows.
  drawPlane({ point, axes }, parts, camera) {
    const { gl } = this, normal = axes[2];
    if (dot(subtract(camera.eye, point), normal) <= 0) return;
    const origin = scale(dot(point, normal), normal);
    this.set({ origin, planeAxes: axes, radius: PLANE_RADIUS, sun: normal, darkness: 0 });
    const corners = SQUARE.map((way) => add(origin, combine(scale(PLANE_RADIUS, way), axes)));
    this.upload(this.square, new Float32Array(corners.flatMap((at) => [...at, 0, 0, 0, 0])));
    this.drawBuffer(this.square, SQUARE.length);
    if (dot(normal, camera.levelAxes[2]) < 0.7) return;
    this.set({ sun: combine(SUN, camera.levelAxes), darkness: 0.12 });
    gl.disable(gl.DEPTH_TEST);
    parts.filter(({ look }) => look === "body" || look === "solid").forEach(this.drawPart, this);
    gl.enable(gl.DEPTH_TEST);
  }

  // A container faces inward, so culling cuts its near walls away.
  drawSurface(part, legend, edges) {
    const { gl } = this, { look } = part;
    const mapped = legend !== null && part.shades.length > 0;
    const colour = COLOURS[look] ?? (legend ? COLOURS.lacksField : [...part.colour, 1]);
    this.set({ colour, mapped: +mapped, edges: +(edges && look === "body" && !part.isRod) });
    gl[look === "lining" ? "enable" : "disable"](gl.CULL_FACE);
    gl[look === "glass" ? "enable" : "disable"](gl.BLEND);
    gl.depthMask(look !== "glass");
    this.drawPart(part);
  }

  paint(parts, { planes, legend }, camera, edges) {
    const { gl } = this, { canvas } = gl;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    for (const part of parts.filter(({ isStale }) => isStale)) {
      this.upload(this.buffers.get(part), part.fillCorners(legend?.onCells));
    }
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.disable(gl.CULL_FACE);
    gl.disable(gl.BLEND);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.use(this.programs.plane, camera);
    for (const plane of planes) this.drawPlane(plane, parts, camera);
    // Planes are a backdrop, which never hides a sheet that lies on one.
    if (planes.length) gl.clear(gl.DEPTH_BUFFER_BIT);
    this.use(this.programs.surface, camera);
    const glassLast = [...parts].sort((a, b) => (a.look === "glass") - (b.look === "glass"));
    for (const part of glassLast) this.drawSurface(part, legend, edges);
  }
}
