// How quickly states come and are drawn, and how soon they answer a pull. Times are in ms.

const KEPT = 4000; // records of each kind
const RECENT = 1500;

function keep(records, record) {
  records.push({ at: performance.now(), ...record });
  if (records.length > KEPT) records.splice(0, KEPT / 2);
}

// The last two, and any others that are recent.
function recent(records) {
  const since = performance.now() - RECENT;
  return records.filter(({ at }, k) => at > since || k >= records.length - 2);
}

export class Meter {
  constructor() {
    this.reset();
  }

  reset() {
    Object.assign(this, { arrivals: [], drawings: [], delays: [] });
  }

  // Only a state of a new step counts.
  noteArrival({ step, time }) {
    if (step < this.arrivals.at(-1)?.step) this.reset();
    if (step !== this.arrivals.at(-1)?.step) keep(this.arrivals, { step, time });
  }

  // A state's stamp is when the pointer came to where the step had it.
  noteDrawing({ step, stamp }, isPulling) {
    if (step !== this.drawings.at(-1)?.step) keep(this.drawings, { step });
    if (isPulling && stamp !== null && stamp !== this.delays.at(-1)?.stamp) {
      keep(this.delays, { stamp, delay: performance.now() - stamp });
    }
  }

  describe(isPulling) {
    const perSecond = (records, amount) => (1000 * amount) / (records.at(-1).at - records[0].at);
    const [arrivals, drawings] = [this.arrivals, this.drawings].map(recent);
    if (arrivals.length < 2 || drawings.length < 2) return "";
    const figure = (value) => Number(value.toPrecision(2));
    const speed = perSecond(arrivals, arrivals.at(-1).time - arrivals[0].time);
    const parts = [
      `${figure(perSecond(drawings, drawings.length - 1))} frames/s`,
      `${figure(speed)} × real time`,
    ];
    const last = this.delays.at(-1);
    if (isPulling && last) parts.push(`${figure(last.delay)} ms behind`);
    return parts.join(" · ");
  }
}
