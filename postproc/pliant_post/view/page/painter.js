// Draws the parts and the planes with WebGL 2.

import { DISC, GRID } from "./disc.js";
import { CORNER_SIZE } from "./part.js";
import { BACKGROUND, COLOUR_MAP, planeProgram, surfaceProgram } from "./shaders.js";
import { combine, dot, scale, subtract } from "./vectors.js";

const COLOURS = {
  solid: [0.78, 0.75, 0.7, 1],
  lining: [0.98, 0.98, 0.96, 1],
  glass: [0.55, 0.55, 0.55, 0.15],
  lacksField: [0.7, 0.7, 0.7, 1],
};
const DARKNESS = { plane: 0.07, grid: 0.13, shadow: 0.19 };
const PLANE_RADIUS = 0.9; // of the scene's size
const SUN = [-0.25, 0.2, 1]; // in the level axes
const IDENTITY = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

// Without a graphics card, smooth outlines and shadows would take most of a frame's time.
function hasGraphicsCard() {
  const trial = document.createElement("canvas").getContext("webgl2");
  if (!trial) throw new Error("This browser has no WebGL 2, or has it turned off.");
  const names = trial.getExtension("WEBGL_debug_renderer_info");
  const renderer = trial.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? trial.RENDERER);
  return !/SwiftShader|llvmpipe|Basic Render/.test(renderer);
}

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
    this.isQuick = hasGraphicsCard();
    const gl = (this.gl = canvas.getContext("webgl2", { alpha: false, antialias: this.isQuick }));
    this.programs = new Map();
    this.meshes = new Map();
    [this.disc, this.grid] = [DISC, GRID].map((points) => {
      const corners = new Float32Array(points.flatMap((point) => [...point, 0, 0, 0, 0]));
      return this.upload({ buffer: gl.createBuffer() }, corners);
    });
    const texels = Uint8Array.from(COLOUR_MAP.flat(), (share) => Math.round(255 * share));
    const size = [COLOUR_MAP.length, 1];
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, ...size, 0, gl.RGB, gl.UNSIGNED_BYTE, texels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(...BACKGROUND, 1);
    for (const attribute of [0, 1, 2]) gl.enableVertexAttribArray(attribute);
  }

  setParts(parts) {
    for (const { buffer } of this.meshes.values()) this.gl.deleteBuffer(buffer);
    this.meshes = new Map(parts.map((part) => [part, { buffer: this.gl.createBuffer() }]));
  }

  turn(switches) {
    const { gl } = this;
    for (const [name, isOn] of Object.entries(switches)) gl[isOn ? "enable" : "disable"](gl[name]);
  }

  set(uniforms) {
    const { gl, program } = this;
    for (const [name, value] of Object.entries(uniforms)) {
      const [place, numbers] = [gl.getUniformLocation(program, name), [value].flat(2)];
      if (numbers.length === 9) gl.uniformMatrix3fv(place, false, numbers);
      else gl[`uniform${numbers.length}fv`](place, numbers);
    }
  }

  use({ eye, axes, slopes, distance }, source, ...variant) {
    const { gl, programs } = this, key = String([source.name, variant]);
    if (!programs.has(key)) programs.set(key, compile(gl, source(...variant)));
    gl.useProgram((this.program = programs.get(key)));
    this.set({ eye, axes, lens: [...slopes, distance / 50] });
  }

  upload(mesh, corners) {
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, mesh.buffer);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, corners, this.gl.DYNAMIC_DRAW);
    return Object.assign(mesh, { count: corners.length / CORNER_SIZE });
  }

  draw({ buffer, count }, mode = this.gl.TRIANGLES) {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    [3, 3, 1].forEach((size, k) => {
      gl.vertexAttribPointer(k, size, gl.FLOAT, false, 4 * CORNER_SIZE, 12 * k);
    });
    gl.drawArrays(mode, 0, count);
  }

  // A plane shows only from its free side. A floor gets a grid and shadows.
  drawPlane({ point, axes }, parts, camera) {
    const planeNormal = axes[2], origin = scale(dot(point, planeNormal), planeNormal);
    if (dot(subtract(camera.eye, point), planeNormal) <= 0) return;
    this.use(camera, planeProgram);
    this.set({ origin, planeNormal, sun: planeNormal, radius: PLANE_RADIUS });
    const placing = axes.map((axis) => scale(PLANE_RADIUS, axis));
    this.set({ placing, shift: origin, darkness: DARKNESS.plane });
    this.draw(this.disc);
    if (dot(planeNormal, camera.levelAxes[2]) < 0.7) return;
    this.set({ darkness: DARKNESS.grid });
    this.draw(this.grid, this.gl.LINES);
    if (!this.isQuick) return;
    const sun = combine(SUN, camera.levelAxes);
    this.set({ placing: IDENTITY, shift: [0, 0, 0], sun, darkness: DARKNESS.shadow });
    for (const part of parts.filter(({ isOpaque }) => isOpaque)) this.draw(this.meshes.get(part));
  }

  // A container faces inward, so culling cuts its near walls away.
  drawSurface(part, legend, edges, camera) {
    const { look, isRod, shades } = part;
    const isMapped = legend !== null && shades.length > 0;
    this.use(camera, surfaceProgram, isMapped, edges && look === "body" && !isRod);
    this.set({ colour: COLOURS[look] ?? (legend ? COLOURS.lacksField : [...part.colour, 1]) });
    this.turn({ CULL_FACE: look === "lining", BLEND: look === "glass" });
    this.gl.depthMask(look !== "glass");
    this.draw(this.meshes.get(part));
  }

  clear() {
    const { gl } = this, { canvas } = gl;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  paint(parts, { planes, legend }, camera, edges) {
    const { gl } = this;
    for (const part of parts.filter(({ isStale }) => isStale)) {
      this.upload(this.meshes.get(part), part.fillCorners(legend?.onCells));
    }
    this.clear();
    // Planes are a backdrop, which never hides a sheet that lies on one. The darkest tone shows.
    this.turn({ DEPTH_TEST: false, CULL_FACE: false, BLEND: true });
    gl.blendEquation(gl.MIN);
    for (const plane of planes) this.drawPlane(plane, parts, camera);
    this.turn({ DEPTH_TEST: true });
    gl.blendEquation(gl.FUNC_ADD);
    const glassLast = [...parts].sort((a, b) => (a.look === "glass") - (b.look === "glass"));
    for (const part of glassLast) this.drawSurface(part, legend, edges, camera);
  }
}
