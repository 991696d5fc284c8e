/**
 * Click prediction in an HTTP server. A view is scored when it is shown, and learned an hour later: as a click if one
 * has come by then, and else as none. A second argument sets that wait in seconds.
 *
 *     npx tsx examples/click-server.ts 8080
 *     curl localhost:8080/views -d '{"id": "v1", "x": {"ad": "shoes", "hour": 21}}'
 *     curl localhost:8080/outcomes -d '{"id": "v1", "clicked": true}'
 */
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { AdaptiveClassifier, type Features, InputError, LabelJoin } from "online-newton";

const WAIT_MS = 1000 * Number(process.argv[3] ?? 3600);
const MAX_BODY_BYTES = 65_536;

const model = new AdaptiveClassifier({ classes: [false, true] });
const join = new LabelJoin({ model, defaultLabel: false, maxAge: WAIT_MS });

async function answer(request: IncomingMessage): Promise<[status: number, body: object]> {
  if (request.method !== "POST" || (request.url !== "/views" && request.url !== "/outcomes")) {
    return [404, { error: "POST to /views or /outcomes." }];
  }
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) {
    return [413, { error: `Send a Content-Length of at most ${MAX_BODY_BYTES}.` }];
  }
  const { id, x, clicked } = ((await json(request)) ?? {}) as { id: string; x: Features; clicked: unknown };
  const time = Date.now();
  if (request.url === "/views") return [200, { probability: join.predict(id, x, { time }).probabilities?.get(true) }];
  if (typeof clicked !== "boolean") return [400, { error: "clicked must be true or false." }];
  return [200, { status: join.label(id, clicked, { time }).status }];
}

const server = createServer(async (request, response) => {
  // A refused row has changed nothing, so the server just goes on.
  const [status, body] = await answer(request).catch((error: Error): [number, object] => [
    error instanceof InputError || error instanceof SyntaxError ? 400 : 500,
    { error: error.message },
  ]);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});

server.listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
