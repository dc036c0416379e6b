// Joins the link, the controls and the picture.

import { Camera } from "./camera.js";
import { Link } from "./link.js";
import { Meter } from "./meter.js";
import { Painter } from "./painter.js";
import { Panel, notify } from "./panel.js";
import { Part } from "./part.js";
import { Pointer } from "./pointer.js";

const RATES_EVERY = 300; // ms, so that the figures can be read

class Viewer {
  constructor(canvas) {
    Object.assign(this, { canvas, parts: [], camera: null, status: null, state: null });
    this.painter = new Painter(canvas);
    this.meter = new Meter();
    this.panel = new Panel(this);
    this.pointer = new Pointer(canvas, this);
    this.link = new Link({
      status: (message) => this.takeStatus(message),
      scene: (message) => this.takeScene(message),
      state: (message) => this.takeState(message),
      lost: () => this.loseLink(),
    });
    new ResizeObserver(() => this.redraw()).observe(canvas);
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => location.reload());
  }

  get canPull() {
    return Boolean(this.state && this.status?.isLive && this.status.phase !== "failed");
  }

  takeStatus(status) {
    if (status.phase === "running" && this.status?.phase !== "running") this.meter.reset();
    this.status = status;
    this.panel.showStatus(status);
    this.redraw();
  }

  loseLink() {
    this.status = null;
    this.pointer.release();
    this.panel.showLoss();
  }

  // A restart leaves the camera where it is, unless the scene has changed its shape.
  takeScene({ serial, parts, arrays, axes, towardEye, outline }) {
    this.pointer.release();
    this.parts = parts.map((part, k) => {
      return new Part(part, arrays.get(`triangles ${k}`), arrays.get(`points ${part.surface}`));
    });
    this.painter.setParts(this.parts);
    const framing = String([axes, outline]);
    if (framing !== this.framing) {
      this.camera = new Camera(this.canvas, axes, towardEye);
      this.camera.fit([outline.flat()]);
    }
    Object.assign(this, { serial, framing, state: null });
  }

  takeState(state) {
    for (const part of this.parts) {
      part.update(state.arrays);
      part.isStale ||= state.legend?.field !== this.state?.legend?.field;
    }
    this.state = state;
    this.meter.noteArrival(state);
    this.redraw();
  }

  pull({ part, point, target }, stamp) {
    const { serial: scene, panel } = this;
    this.link.send("pull", { scene, part: part.surface, point, target, grip: panel.grip, stamp });
    this.redraw();
  }

  fit() {
    this.camera?.fit(this.parts.filter(({ look }) => look === "body").map(({ points }) => points));
    this.redraw();
  }

  redraw() {
    this.drawing ??= requestAnimationFrame(() => {
      this.drawing = null;
      if (this.state) this.draw();
    });
  }

  draw() {
    const { state, status, camera, panel, meter } = this, { held } = this.pointer;
    this.painter.paint(this.parts, state, camera, panel.showsEdges);
    meter.noteDrawing(state, held !== null);
    if (!(performance.now() - this.rates?.at < RATES_EVERY)) {
      this.rates = { at: performance.now(), text: meter.describe(held !== null) };
    }
    panel.showHand(held, camera);
    if (!status) return;
    panel.showState(state, status, status.phase === "running" ? this.rates.text : "");
  }
}

addEventListener("error", ({ error }) => notify(error.message, true));
export const viewer = new Viewer(document.getElementById("picture"));
