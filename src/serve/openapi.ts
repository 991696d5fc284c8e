/** The description of the routes, in OpenAPI 3.1. Its events are those that this one service takes. */
import { MAX_MAGNITUDE } from "../core/check.js";
import type { Label } from "../core/labels.js";
import { LONGEST_NAME } from "../processor/event.js";
import { LIST_EVENTS } from "./http.js";
import type { Settings } from "./settings.js";

type Schema = Record<string, unknown>;

interface Subject extends Pick<Settings, "task" | "classes" | "actions"> {
  /** A loaded model may read labels in ways of its own, and have actions of its own. */
  readonly isLoaded: boolean;
  readonly needsToken: boolean;
}

const ref = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });
const either = (...anyOf: Schema[]): Schema => ({ anyOf });
const listOf = (items: Schema): Schema => ({ type: "array", items });
const record = (properties: Record<string, Schema>, ...required: string[]): Schema => ({
  type: "object",
  properties,
  required,
});
/** A record that has all its fields, but for those that are `optional`. */
const whole = (properties: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema =>
  record({ ...properties, ...optional }, ...Object.keys(properties));
const each = (schema: Schema, ...names: string[]): Record<string, Schema> =>
  Object.fromEntries(names.map((name) => [name, schema]));

const NULL = { type: "null" };
const TEXT = { type: "string" };
const FLAG = { type: "boolean" };
const NUMBER = { type: "number" };
const COUNT = { type: "integer", minimum: 0 };
const BOUNDED = { ...NUMBER, minimum: -MAX_MAGNITUDE, maximum: MAX_MAGNITUDE };
const NAME_TEXT = { ...TEXT, maxLength: LONGEST_NAME };
const NAME_NUMBER = { ...NUMBER, minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };
const ANY_LABEL = either(TEXT, NUMBER, FLAG);
const YES_OR_NO = either(
  FLAG,
  { enum: [1, 0, -1] },
  { ...TEXT, pattern: "^([Yy][Ee][Ss]|[Nn][Oo]|[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[+-]?1|0)$" },
);

/** The labels that are written as this one is, and so are its class. */
function spellingsOf(label: Label): Label[] {
  const text = String(label);
  const others = [Number(text), true, false].filter((other) => String(other) === text);
  return [label, text, ...others.filter((other) => typeof other === "boolean" || Number.isFinite(other))];
}

function labelSchema({ task, classes, isLoaded }: Subject): Schema {
  if (task === "bandit") return { ...either(BOUNDED, FLAG), description: "The reward. More is better." };
  if (task === "regression") return isLoaded ? either(BOUNDED, TEXT) : BOUNDED;
  if (classes === undefined || isLoaded) return ANY_LABEL;
  if (classes.every((label) => typeof label === "boolean")) return YES_OR_NO;
  return { enum: [...new Set(classes.flatMap(spellingsOf))] };
}

/** The forms of an event. A field that is null counts as absent. */
function eventSchemas(subject: Subject): Record<string, Schema> {
  const isBandit = subject.task === "bandit";
  const maybe = (schema: Schema): Schema => either(schema, NULL);
  const weight = isBandit ? undefined : { weight: maybe({ ...BOUNDED, minimum: 0 }) };
  const absent = { features: NULL, label: NULL, ...(isBandit ? { actions: NULL } : { weight: NULL }) };
  const form = (description: string, fields: Record<string, Schema>, ...required: string[]): Schema => ({
    ...record({ key: maybe(ref("Name")), id: maybe(ref("Name")), ...absent, ...fields }, ...required),
    description,
    additionalProperties: false,
  });
  const [features, label] = [ref("Features"), ref("Label")];
  const actions = { ...listOf(ref("Action")), minItems: 1 };
  const needsActions = isBandit && subject.actions === undefined && !subject.isLoaded;
  const forms = {
    Row: form(
      "A row to answer. With an id it waits for its label.",
      { features, ...(isBandit && { actions: needsActions ? actions : maybe(actions) }) },
      "features",
      ...(needsActions ? ["actions"] : []),
    ),
    LateLabel: form(
      "The label of the row that waits under this id.",
      { id: either({ ...NAME_TEXT, minLength: 1 }, NAME_NUMBER), label, ...weight },
      "id",
      "label",
    ),
    ...(!isBandit && {
      LabelledRow: form("A row to answer and then learn.", { features, label, ...weight }, "features", "label"),
    }),
  };
  return { ...forms, Event: either(...Object.keys(forms).map(ref)), Label: labelSchema(subject) };
}

const ERROR = whole({ error: whole({ code: TEXT, message: TEXT }, { field: TEXT }) });
const NESTED = [{ type: "object", additionalProperties: ref("Value") }, listOf(ref("Value"))];
const SCORE = whole({ rows: COUNT }, { ...each(NUMBER, "value", "constant", "accuracy", "coverage"), until: COUNT });
const TRAFFIC = listOf(whole(each(COUNT, "time", "answered", "learned")));

const SCHEMAS: Record<string, Schema> = {
  Name: either(NAME_TEXT, NAME_NUMBER),
  Features: either(...NESTED),
  Value: either(BOUNDED, TEXT, FLAG, NULL, ...NESTED),
  Action: either(TEXT, NUMBER, { ...whole({ id: either(TEXT, NUMBER) }), additionalProperties: ref("Value") }),
  Answer: {
    ...record({
      id: ref("Name"),
      prediction: either(ANY_LABEL, NULL),
      probabilities: { type: "object", additionalProperties: NUMBER },
      interval: { ...listOf(NUMBER), minItems: 2, maxItems: 2, description: "Holds the target nine times in ten." },
      action: ref("Action"),
      probability: { ...NUMBER, description: "The chance that this action had of being chosen." },
      kept: { const: false, description: "There was no room for the row to wait." },
      status: { enum: ["learned", "unknown", "repeated", "expired", "dropped"] },
    }),
    additionalProperties: false,
  },
  Error: ERROR,
  Status: whole(
    {
      task: TEXT,
      ...each(COUNT, "rows", "waiting", "keys"),
      counts: whole(
        each(COUNT, "events", "refused", "resent", "answered", "learned", "unknown", "repeated", "expired", "dropped"),
        { defaulted: COUNT },
      ),
      quality: whole({ measure: { enum: ["LogLoss", "RMSE", "Reward"] }, overall: ref("Score"), recent: ref("Score") }),
      changes: listOf(whole({ ...each(TEXT, "column", "kind", "message"), amount: either(NUMBER, NULL), time: COUNT })),
      warnings: listOf(whole(each(TEXT, "code", "message"))),
      key: TEXT,
      strongest: listOf(
        whole({ feature: TEXT, ...each(either(NUMBER, NULL), "weight", "strength") }, { term: TEXT, label: ANY_LABEL }),
      ),
    },
    {
      actions: listOf(whole({ id: TEXT, chosen: COUNT, share: NUMBER }, { reward: NUMBER })),
      lead: whole({ rows: COUNT, ...each(NUMBER, "reward", "lower", "upper") }),
    },
  ),
  Score: SCORE,
  History: whole({ quality: listOf(ref("Score")), minutes: TRAFFIC, days: TRAFFIC }),
};

const FAULTS: Record<number, string> = {
  400: "The request is malformed, and has changed nothing.",
  401: "The token is missing or wrong.",
  403: "The request comes from another site's page, or names a foreign host.",
  404: "The key has no model.",
  409: "The event is past a limit of keys, classes or actions, or repeats a name. It has changed nothing.",
  413: "The body has over 1 MiB, or the list over 1,000 events.",
  415: "The Content-Type header cannot be read.",
  503: "The queue or the disk is full. Send the request again.",
};

function content(schema: Schema, type = "application/json"): Schema {
  return { content: { [type]: { schema } } };
}

export function describe(subject: Subject): object {
  const operation = (operationId: string, summary: string, answer: Schema, ...faults: number[]): Schema => {
    const statuses = [...faults, 403, ...(subject.needsToken ? [401] : [])];
    const failures = statuses.map((status) => [status, { description: FAULTS[status], ...content(ref("Error")) }]);
    return {
      operationId,
      summary,
      responses: { 200: { description: summary, ...answer }, ...Object.fromEntries(failures) },
    };
  };
  const parameters = [{ name: "key", in: "query", description: "Whose model is meant.", schema: TEXT }];
  const anything = { description: "Anything else gets an error in its place, and the other events go on." };
  // Not `maxItems`, as a longer list is too large rather than malformed.
  const limit = `A list of more than ${LIST_EVENTS} events gets the status 413.`;
  const events = either(ref("Event"), { ...listOf(either(ref("Event"), anything)), description: limit });
  const answers = either(ref("Answer"), listOf(either(ref("Answer"), ref("Error"))));
  return {
    openapi: "3.1.0",
    info: { title: "online-newton", version: "1", description: `A service whose task is ${subject.task}.` },
    paths: {
      "/events": {
        post: {
          ...operation(
            "postEvents",
            "The answer to an event, or to each of a list.",
            content(answers),
            400,
            409,
            413,
            415,
            503,
          ),
          requestBody: { required: true, ...content(events) },
        },
      },
      "/status": {
        get: {
          ...operation("getStatus", "Counts, quality and warnings.", content(ref("Status")), 400, 404),
          parameters,
        },
      },
      "/history": { get: operation("getHistory", "Quality and traffic over time.", content(ref("History"))) },
      "/model": {
        get: {
          ...operation("getModel", "The frozen model, as a saved file.", content({ type: "object" }), 400, 404),
          parameters,
        },
      },
      "/metrics": { get: operation("getMetrics", "Figures for Prometheus.", content(TEXT, "text/plain")) },
      "/healthz": {
        get: {
          ...operation("getHealth", "The service takes events.", content(whole({ status: TEXT })), 503),
          security: [],
        },
      },
      "/openapi.json": { get: operation("getDescription", "This description.", content({ type: "object" })) },
      "/": { get: operation("getPage", "A page that shows the status.", content(TEXT, "text/html")) },
    },
    components: {
      schemas: { ...eventSchemas(subject), ...SCHEMAS },
      ...(subject.needsToken && { securitySchemes: { token: { type: "http", scheme: "bearer" } } }),
    },
    ...(subject.needsToken && { security: [{ token: [] }] }),
  };
}
