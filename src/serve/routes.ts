import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { quote } from "../core/errors.js";
import type { Influence } from "../core/model.js";
import { renderPage } from "../report/shell.js";
import { save } from "../snapshot/save.js";
import { parseBody, send } from "./http.js";
import type { Journal } from "./journal.js";
import type { LeadKeeper } from "./lead.js";
import { Metrics } from "./metrics.js";
import { CODE } from "./page.generated.js";
import { failure } from "./replies.js";
import { historyOf, statusOf } from "./status.js";

export interface Parts {
  readonly journal: Journal;
  readonly lead: LeadKeeper | undefined;
  /** The page's heading. */
  readonly title: string;
  readonly description: object;
}

/** Finding a boosted model's strongest columns takes a while. An answer is kept this many times as long as it took. */
const KEPT_FOR = 50;

export function addRoutes(app: FastifyInstance, { journal, lead, title, description }: Parts): void {
  const { processor, monitor, kind } = journal.state;
  const metrics = new Metrics(journal);
  const json = (reply: FastifyReply, value: unknown): FastifyReply =>
    send(reply.header("cache-control", "no-store"), { status: 200, body: JSON.stringify(value) });

  /** A route about one key's model. Without `?key=` it is about the events that have no key, or else `fallback`. */
  const keyed = (answer: (key: string, reply: FastifyReply) => FastifyReply, fallback?: () => string | undefined) => {
    return ({ query }: FastifyRequest, reply: FastifyReply): FastifyReply => {
      const { models } = processor;
      const { key = models.has("") ? "" : (fallback?.() ?? "") } = query as { key?: string | string[] };
      if (typeof key !== "string") return send(reply, failure(400, "bad-request", "Give one key.", "key"));
      if (models.has(key) || (key === "" && models.size === 0)) return answer(key, reply);
      const message =
        key === "" ? "Every model has a key. Name one with ?key=." : `The key ${quote(key)} has no model.`;
      return send(reply, failure(404, "unknown-key", message, "key"));
    };
  };

  let kept: { key: string; strongest: Influence[]; until: number } | undefined;
  const strongestOf = (key: string): Influence[] => {
    const start = performance.now();
    if (kept?.key === key && start < kept.until) return kept.strongest;
    const strongest = kind.strongest(processor.modelOf(key), 10);
    const took = performance.now() - start;
    kept = { key, strongest, until: took > 20 ? start + KEPT_FOR * took : 0 };
    return strongest;
  };

  app.post("/events", (request, reply) => {
    const start = performance.now();
    const posted = parseBody(request.body);
    if ("status" in posted) return void send(reply, posted);
    journal.submit(posted, (answer) => {
      send(reply, answer);
      metrics.answered(performance.now() - start);
    });
  });
  app.get(
    "/status",
    keyed(
      (key, reply) => json(reply, statusOf(journal, key, strongestOf(key), lead?.get())),
      () => processor.models.keys().next().value,
    ),
  );
  app.get("/history", (_request, reply) => json(reply, historyOf(journal.state)));
  app.get(
    "/model",
    keyed((key, reply) => {
      const body = save(kind.export(processor.modelOf(key), monitor.columns));
      return send(reply.header("cache-control", "no-store"), { status: 200, body });
    }),
  );
  app.get("/metrics", async (_request, reply) => reply.type(metrics.contentType).send(await metrics.text()));
  app.get("/healthz", (_request, reply) =>
    journal.fault === undefined
      ? json(reply, { status: "ok" })
      : send(reply, failure(503, "cannot-write", "The service cannot take events.")),
  );
  app.get("/openapi.json", (_request, reply) => json(reply, description));

  const page = renderPage({ ...CODE, title, data: null, fallback: "The figures are at /status.", isLive: true });
  app.get("/", (_request, reply) =>
    reply.type("text/html; charset=utf-8").header("x-frame-options", "DENY").send(page),
  );
}
