/** The service's own server, with its guards and its parsing, and a handler that does nothing. */
import type { AddressInfo } from "node:net";

const built = new URL("../../dist/serve/http.js", import.meta.url).href;
const { createServer, parseBody, send }: typeof import("../../src/serve/http.js") = await import(built);

const app = createServer(undefined, console.error);
app.post("/events", (request, reply) => {
  parseBody(request.body);
  send(reply, { status: 200, body: "{}" });
});
await app.listen({ host: "127.0.0.1", port: 0 });
console.log(`Listening on http://127.0.0.1:${(app.server.address() as AddressInfo).port}`);
