import { isUtf8 } from "node:buffer";
import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply } from "fastify";
import { withThousands } from "../core/words.js";
import { guard } from "./guards.js";
import type { Posted } from "./journal.js";
import { failure, type Reply } from "./replies.js";

export const BODY_BYTES = 2 ** 20;
export const LIST_EVENTS = 1000;

const TOO_LARGE = failure(413, "body-too-large", "A body may have at most 1 MiB. Send fewer events at a time.");
const TOO_LONG = failure(413, "list-too-long", `A list may have at most ${withThousands(LIST_EVENTS)} events.`);

export function send(reply: FastifyReply, { status, body }: Reply): FastifyReply {
  if (status === 503) reply.header("retry-after", "1");
  if (status === 401) reply.header("www-authenticate", ['Basic realm="online-newton"', "Bearer"]);
  return reply.code(status).type("application/json; charset=utf-8").send(body);
}

/** The JSON of a body, or the reason why it is refused. */
export function parseBody(bytes: unknown): Posted | Reply {
  if (!Buffer.isBuffer(bytes) || bytes.length === 0) return failure(400, "malformed-event", "The body is empty.");
  if (!isUtf8(bytes)) return failure(400, "malformed-event", "The body is not UTF-8 text.");
  // PowerShell and some editors start a file with a byte order mark.
  const text = bytes.toString("utf8", bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0);
  try {
    const value: unknown = JSON.parse(text);
    return Array.isArray(value) && value.length > LIST_EVENTS ? TOO_LONG : { value, text };
  } catch (error) {
    return failure(400, "malformed-event", `The body is not JSON: ${(error as Error).message}`);
  }
}

function refuseRoute(app: FastifyInstance, path: string, reply: FastifyReply): void {
  const [url] = path.split("?");
  const allowed = ["GET", "HEAD", "POST"].filter((method) => app.hasRoute({ method, url }));
  if (allowed.length === 0) send(reply, failure(404, "no-such-route", "There is no such route. See /openapi.json."));
  else send(reply.header("allow", allowed.join(", ")), failure(405, "wrong-method", `This route takes ${allowed[0]}.`));
}

/** A server with the guards, the limits and one form for all errors, and no routes yet. */
export function createServer(token: string | undefined, log: (message: string) => void): FastifyInstance {
  const app = Fastify({ bodyLimit: BODY_BYTES, requestTimeout: 60_000, return503OnClosing: false });
  const refusalOf = guard(token);
  app.addHook("onRequest", (request, reply, done) => {
    const refusal = refusalOf(request.raw, request.routeOptions.url === "/healthz");
    if (refusal) send(reply, refusal);
    else if (request.is404) refuseRoute(app, request.url, reply);
    else done();
  });
  // Whatever its declared type, as `curl -d` calls it a form. The guard keeps out the forms of other sites.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  app.setErrorHandler(({ statusCode = 500, message }: FastifyError, _request, reply) => {
    if (statusCode >= 500) log(`A request failed: ${message}`);
    send(
      reply,
      statusCode === 413 ? TOO_LARGE : failure(statusCode, statusCode < 500 ? "bad-request" : "failed", message),
    );
  });
  return app;
}
