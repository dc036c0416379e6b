// The controls, and all the text. Names and messages go in as text, never as markup.

import { COLOUR_MAP } from "./shaders.js";
import { pointAt } from "./vectors.js";

const SPEEDS = [0.001, 0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10];
const KEYS = { " ": "play", ArrowRight: "step", r: "restart", f: "fit" };
const KEY_OWNERS = {
  " ": "select, summary, button, [type=checkbox]",
  ArrowLeft: "select, [type=range]",
  ArrowRight: "select, [type=range]",
};
const ENDED = "The scene ends here. Play, or pull a body, to go on past its end.";
const WAITING = "This is the last frame so far. New ones show as the job writes them.";
const LOST = "The connection is lost: pliant-post view has ended, or the tunnel has. Trying again.";

const element = (id) => document.getElementById(id);
const figure = (value, digits = 3) => Number(value.toPrecision(digits));

function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function legendNumber(value) {
  const isPlain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e5);
  return isPlain ? String(figure(value)) : value.toExponential(2);
}

function describeMoment(time, step, { isLive, frequencies = [] }) {
  if (step in frequencies) return `mode ${step + 1} · ${figure(frequencies[step], 5)} Hz`;
  return `t = ${figure(time, 6)} · ${isLive ? "step" : "frame"} ${step}`;
}

// Options are [label, value]. They are left alone if they stand, or an open menu would close.
function offer(menu, options, chosen) {
  if (String([...menu.options].map(({ text, value }) => [text, value])) !== String(options)) {
    menu.replaceChildren(...options.map((option) => new Option(...option)));
  }
  menu.value = chosen;
}

export function notify(text, isAlarm = false) {
  write("notice", text);
  element("notice").hidden = !text;
  element("notice").classList.toggle("alarm", isAlarm);
}

export class Panel {
  constructor(viewer) {
    this.viewer = viewer;
    const send = (...command) => viewer.link.send(...command);
    element("play").onclick = () => send(this.isPlaying ? "pause" : "play");
    element("step").onclick = () => send("step");
    element("restart").onclick = () => send("restart");
    element("fit").onclick = () => viewer.fit();
    element("edges").onchange = () => viewer.redraw();
    element("field").onchange = ({ target }) => send("colour", { field: target.value });
    element("speed").onchange = ({ target }) => send("speed", { ratio: JSON.parse(target.value) });
    element("frame").oninput = ({ target }) => send("seek", { frame: target.valueAsNumber });
    addEventListener("keydown", (event) => this.pressKey(event));
    const stops = COLOUR_MAP.map((colour) => `rgb(${colour.map((share) => 255 * share)})`);
    element("colours").style.background = `linear-gradient(to top, ${stops})`;
  }

  get grip() {
    return 10 ** element("grip").valueAsNumber;
  }

  get showsEdges() {
    return element("edges").checked;
  }

  // A control that has the focus keeps the keys that work it.
  pressKey(event) {
    const { key, target } = event, { state, link } = this.viewer;
    const isTaken = target.matches(KEY_OWNERS[key] ?? "select");
    if (event.ctrlKey || event.metaKey || event.altKey || isTaken) return;
    if (key in KEYS) element(KEYS[key]).click();
    if (key === "ArrowLeft" && state?.step > 0) link.send("seek", { frame: state.step - 1 });
  }

  showPhase(phase) {
    write("phase", phase);
    element("phase").className = phase;
    this.isPlaying = ["running", "waiting", "loading"].includes(phase);
    write("play", this.isPlaying ? "Pause" : "Play");
    const isLost = (element("restart").disabled = phase === "disconnected");
    element("play").disabled = element("step").disabled = isLost || phase === "failed";
  }

  showStatus({ name, isLive, phase, failure, field, fields, speed, frames = 1, warnings = [] }) {
    write("name", name);
    document.title = `${name} · Pliant`;
    document.body.className = isLive ? "is-live" : "is-replay";
    this.showPhase(phase);
    const remarks = { ended: isLive ? ENDED : "", waiting: WAITING };
    notify(failure ?? remarks[phase] ?? "", failure !== null);
    write("warning-text", warnings.join("\n"));
    element("warnings").hidden = warnings.length === 0;
    element("frame").max = frames - 1;
    offer(element("field"), ["none", ...fields].map((each) => [each, each]), field);
    const speeds = [...new Set([...SPEEDS, speed ?? 1])].sort((a, b) => a - b);
    const options = speeds.map((ratio) => [`${ratio} ×`, ratio]);
    offer(element("speed"), [...options, ["no limit", "null"]], String(speed));
  }

  showLoss() {
    this.showPhase("disconnected");
    notify(LOST, true);
  }

  showState({ time, step, legend }, status, rates) {
    write("clock", describeMoment(time, step, status));
    write("rates", rates);
    if (!element("frame").matches(":active")) element("frame").value = step;
    element("legend").hidden = legend === null;
    if (legend === null) return;
    const { field, low, high, least, most } = legend;
    write("legend-name", field);
    write("low", (least < low ? "≤ " : "") + legendNumber(low));
    write("high", (most > high ? "≥ " : "") + legendNumber(high));
  }

  // The string from the vertex that is held to the pointer.
  showHand(held, camera) {
    element("hand").classList.toggle("shown", held !== null);
    write("held", held ? `pulling ${held.part.name}` : "");
    if (!held) return;
    const [x1, y1] = camera.project(pointAt(held.part.points, held.point));
    const [x2, y2] = camera.project(held.target);
    const shapes = { string: { x1, y1, x2, y2 }, knot: { cx: x1, cy: y1 } };
    for (const [id, places] of Object.entries(shapes)) {
      for (const [name, value] of Object.entries(places)) element(id).setAttribute(name, value);
    }
  }
}
