// The connection to pliant-post. board.py writes the messages; page_commands.py has the commands.

const ARRAY_TYPES = { points: Float32Array, triangles: Uint32Array, shades: Uint8Array };
const RETRY = 2000; // ms

function decode(buffer) {
  let offset = 4 + new DataView(buffer).getUint32(0, true);
  const message = JSON.parse(new TextDecoder().decode(buffer.slice(4, offset)));
  message.arrays = new Map();
  for (const [name, size] of message.sizes) {
    const Type = ARRAY_TYPES[name.split(" ")[0]];
    message.arrays.set(name, new Type(buffer.slice(offset, offset + size)));
    offset += size;
  }
  return message;
}

export class Link {
  // There is a handler for each kind of message, and `lost`.
  constructor(handlers) {
    this.handlers = handlers;
    this.connect();
  }

  connect() {
    const address = new URL("link", location.href);
    address.protocol = "ws:";
    this.socket = new WebSocket(address);
    this.socket.binaryType = "arraybuffer";
    this.socket.onmessage = ({ data }) => {
      const message = decode(data);
      if (message.kind === "state") this.send("receipt");
      this.handlers[message.kind](message);
    };
    // A tunnel may come back.
    this.socket.onclose = () => {
      this.handlers.lost();
      setTimeout(() => this.connect(), RETRY);
    };
  }

  send(name, values = {}) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify([name, values]));
  }
}
