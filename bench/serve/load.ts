import { connect } from "node:net";

/** How long one answer may take. */
const LONGEST_MS = 120_000;

/**
 * Posts each body over so many connections, of which each waits for an answer before it sends again. Gives each
 * request's milliseconds. It writes to bare sockets, since a client that is slower than the server would flatter the ratios.
 */
export async function post(address: string, bodies: Iterator<string>, connections: number): Promise<number[]> {
  const { host, port } = new URL(address);
  const times: number[] = [];
  const one = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const socket = connect({ host: "127.0.0.1", port: Number(port), noDelay: true });
      let [start, received] = [0, ""];
      function next(): void {
        const { value: body, done } = bodies.next();
        if (done) socket.end(resolve);
        else socket.write(`POST /events HTTP/1.1\r\nHost: ${host}\r\nContent-Length: ${body.length}\r\n\r\n${body}`);
        [start, received] = [performance.now(), ""];
      }
      socket.setEncoding("latin1").setTimeout(LONGEST_MS, () => socket.destroy(new Error("No answer came.")));
      socket
        .on("connect", next)
        .on("error", reject)
        .on("end", () => reject(new Error("The server hung up.")));
      socket.on("data", (text) => {
        received += text;
        const head = received.indexOf("\r\n\r\n");
        if (head < 0 || received.length < head + 4 + Number(/content-length: (\d+)/.exec(received)?.[1])) return;
        times.push(performance.now() - start);
        if (received.startsWith("HTTP/1.1 200") && !received.includes('"error"')) next();
        else socket.destroy(new Error(`An event was refused: ${received.slice(0, 1000)}`));
      });
    });
  await Promise.all(Array.from({ length: connections }, one));
  return times;
}
