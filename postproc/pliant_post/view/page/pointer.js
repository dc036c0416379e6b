// What the mouse does: it pulls a body, orbits, pans and zooms.

import { pick } from "./pick.js";
import { pointAt } from "./vectors.js";

const MOST_HOVERED = 50000; // triangles: with more, a search at each move would be felt
const WHEEL = [0.0012, 0.04, 0.4]; // for a pixel, a line and a page

export class Pointer {
  constructor(canvas, viewer) {
    Object.assign(this, { canvas, viewer, gesture: null, held: null });
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = () => this.release();
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
  }

  under(event) {
    const { parts, camera, canPull } = this.viewer;
    return canPull ? pick(parts, camera, event.clientX, event.clientY) : null;
  }

  press(event) {
    if (!this.viewer.camera || this.gesture) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.last = event;
    const pans = event.button !== 0 || event.shiftKey;
    const found = pans || event.altKey ? null : this.under(event);
    this.gesture = pans ? "pan" : found ? "pull" : "orbit";
    if (found) {
      // The target starts on the vertex, so a click alone moves nothing.
      const [x, y, depth] = this.viewer.camera.project(pointAt(found.part.points, found.point));
      this.held = { ...found, depth, offset: [x - event.clientX, y - event.clientY] };
      this.canvas.classList.add("grabs");
      this.pull(event);
    }
  }

  pull({ clientX, clientY, timeStamp }) {
    const { held, viewer } = this, [dx, dy] = held.offset;
    held.target = viewer.camera.unproject(clientX + dx, clientY + dy, held.depth);
    viewer.pull(held, timeStamp);
  }

  move(event) {
    const { gesture, last, viewer } = this;
    if (!gesture) {
      const count = viewer.parts.reduce((sum, part) => sum + part.triangles.length / 3, 0);
      this.canvas.classList.toggle("can-grab", count < MOST_HOVERED && this.under(event) !== null);
    } else if (event.pointerId === last.pointerId) {
      if (gesture === "pull") this.pull(event);
      else viewer.camera[gesture](event.clientX - last.clientX, event.clientY - last.clientY);
      this.last = event;
      viewer.redraw();
    }
  }

  release() {
    if (this.held) this.viewer.link.send("release");
    this.gesture = this.held = null;
    this.canvas.classList.remove("grabs");
    this.viewer.redraw();
  }

  zoom(event) {
    event.preventDefault();
    if (this.held) return;
    this.viewer.camera?.zoom(Math.exp(WHEEL[event.deltaMode] * event.deltaY));
    this.viewer.redraw();
  }
}
