import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A TCP proxy in front of a test's own mongod, to model a network that fails. */
export async function startProxy(t, mongod) {
  const proxy = new FaultyProxy(mongod.port);
  await proxy.listen();
  t.after(() => proxy.close());
  return proxy;
}

class FaultyProxy {
  /** How many commands of each name have passed, such as `update`. */
  commands = new Map();
  #server = createServer((client) => this.#relay(client));
  #sockets = new Set();
  #targetPort;
  #isCut = false;
  #trap;
  #hold;

  constructor(targetPort) {
    this.#targetPort = targetPort;
  }

  listen() {
    return once(this.#server.listen(0, '127.0.0.1'), 'listening');
  }

  /** The URL's database by way of this proxy. Without `directConnection` the driver would go round it. */
  urlFor(url) {
    return `mongodb://127.0.0.1:${this.#server.address().port}${new URL(url).pathname}?directConnection=true`;
  }

  /** From now on nothing arrives, and nobody is told. */
  cut() {
    this.#isCut = true;
  }

  mend() {
    this.#isCut = false;
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Breaks the connection at the next such command: `lose` is its `request`, or its `answer`. Resolves then. */
  breakAt(command, lose) {
    return new Promise((resolve) => {
      this.#trap = { command, lose, resolve };
    });
  }

  /**
   * Holds back the next request that has this text, also after its sender has gone. Resolves then to a function which
   * passes it on, and waits for the server's answer.
   */
  holdBack(text) {
    return new Promise((resolve) => {
      this.#hold = { text, resolve };
    });
  }

  close() {
    this.mend();
    this.#server.close();
  }

  #relay(client) {
    const server = connect(this.#targetPort, '127.0.0.1');
    let sprung;
    let isHolding = false;
    const spring = () => {
      client.destroy();
      sprung.resolve();
    };
    client.on('data', (bytes) => {
      if (this.#isCut) return;
      if (this.#hold && bytes.includes(this.#hold.text)) {
        this.#hold.resolve(() => Promise.all([once(server, 'data'), server.write(bytes)]));
        [isHolding, this.#hold] = [true, undefined];
        return;
      }
      // A message's first field, after its header, names the command.
      const command = bytes.toString('latin1', 26, 60).split('\0')[0];
      this.commands.set(command, (this.commands.get(command) ?? 0) + 1);
      if (command === this.#trap?.command) [sprung, this.#trap] = [this.#trap, undefined];
      if (sprung?.lose === 'request') spring();
      else server.write(bytes);
    });
    server.on('data', (bytes) => (sprung ? spring() : this.#isCut || client.write(bytes)));
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ]) {
      this.#sockets.add(socket.setNoDelay());
      socket
        .on('error', () => {})
        .on('close', () => {
          this.#sockets.delete(socket);
          if (!this.#isCut && !isHolding) other.destroy();
        });
    }
  }
}
