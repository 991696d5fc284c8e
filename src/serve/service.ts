import { statSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { checkOptions, refuse } from "../core/check.js";
import { InputError, printable, quote } from "../core/errors.js";
import { phrase, setting } from "../core/phrase.js";
import type { Saveable } from "../core/state.js";
import { load } from "../snapshot/load.js";
import { save } from "../snapshot/save.js";
import { conflict } from "../table/settings.js";
import { Database, holdsService } from "./database.js";
import { isLoopback, TOKEN_VARIABLE } from "./guards.js";
import { createServer } from "./http.js";
import { Journal } from "./journal.js";
import { kindOf, taskOf } from "./kinds.js";
import { LeadKeeper } from "./lead.js";
import { describe } from "./openapi.js";
import { addRoutes } from "./routes.js";
import { CHANGEABLE, FIXED, firstSettings, laterSettings, type ServiceOptions, type Settings } from "./settings.js";
import { ServiceState, tryOut } from "./state.js";

export interface Service {
  /** Answers a request, for a server of your own. Mount it before anything that reads the body. */
  readonly handler: (request: IncomingMessage, response: ServerResponse) => void;
  /** Starts a server of its own, on the `host` and `port` of the settings. Gives its address. */
  listen(): Promise<string>;
  /** Answers the requests that have come, saves, and frees the folder. */
  close(): Promise<void>;
}

type Log = (message: string) => void;

/** How long `close` waits for requests that are still arriving. */
const CLOSING_MS = 2000;

function checkExposure(settings: Settings, token: string | undefined): Settings {
  if (token !== undefined || isLoopback(settings.host)) return settings;
  throw new InputError(
    phrase`Other machines could reach ${quote(settings.host)}, so the service needs a token. Set ${TOKEN_VARIABLE} to a long secret, or use ${setting("host", "127.0.0.1")}.`,
    { code: "no-token" },
  );
}

function settingsFor(options: ServiceOptions): Settings {
  return checkExposure(firstSettings(options, options.load && taskOf(options.load)), options.token);
}

/** Comes before anything is written, so that a mistyped name or flag leaves no folder behind. */
function checkNew(folder: string, options: ServiceOptions): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isFile()) {
    throw new InputError(
      phrase`${printable(folder)} is a file, and a service lives in a folder. To serve a saved model, name a new folder and give the model as ${setting("load")}.`,
      { code: "not-a-service" },
    );
  }
  const settings = settingsFor(options);
  tryOut(settings, kindOf(settings, options.load && save(options.load)));
}

/** Brings a folder's state back, or makes its first. Nothing is stored until the settings have proved to work. */
function resume(database: Database, options: ServiceOptions, log: Log): Journal {
  const stored: Settings | undefined = JSON.parse(database.meta("settings") ?? "null") ?? undefined;
  const given = options.load && save(options.load);
  const start = stored ? database.meta("start") : given;
  // Saved anew, since an earlier release may have written it.
  if (stored && given !== undefined && given !== (start && save(load<Saveable>(start)))) {
    throw conflict(phrase`The folder started from another model. Leave out ${setting("load")}, or start a new folder.`);
  }
  const settings = stored ? checkExposure(laterSettings(stored, options), options.token) : settingsFor(options);
  const open = (inForce: Settings): Journal =>
    new Journal(database, new ServiceState(database, inForce, kindOf(inForce, start)), log);
  if (isDeepStrictEqual(settings, stored)) return open(settings);
  // The journal's events were answered under the old settings, so they are taken under those too.
  if (stored && database.isBehind) {
    const earlier = open(stored);
    if (!earlier.checkpoint()) throw new InputError(earlier.fault, { code: "cannot-write" });
  }
  // As the next start will read them.
  const text = JSON.stringify(settings);
  const journal = open(JSON.parse(text));
  database.transaction(() => {
    database.setMeta("settings", text);
    if (!stored && start !== undefined) database.setMeta("start", start);
  });
  return journal;
}

/**
 * Starts or resumes the service that lives in a folder. It predicts, hears labels later, and loses nothing that it has
 * answered. The settings stay in the folder, so a later call needs none.
 */
export async function openService(folder: string, options: ServiceOptions = {}): Promise<Service> {
  const { token, log = () => {} } = checkOptions("openService", options, [
    ...FIXED,
    ...CHANGEABLE,
    "load",
    "token",
    "log",
  ]);
  if (typeof folder !== "string" || folder === "") refuse("The folder", folder, "a path");
  if (token !== undefined && !(typeof token === "string" && /^[!-~]+$/.test(token))) {
    throw new InputError("The token must be ASCII letters, digits and signs, with no spaces.", {
      code: "invalid-value",
    });
  }
  if (!holdsService(folder)) checkNew(folder, options);
  const database = Database.open(folder);
  try {
    const journal = resume(database, options, log);
    const { settings, kind } = journal.state;
    const app = createServer(token, log);
    const lead = settings.task === "bandit" ? new LeadKeeper(database, log) : undefined;
    const isLoaded = database.meta("start") !== undefined;
    const description = describe({ ...settings, classes: kind.classes, isLoaded, needsToken: token !== undefined });
    addRoutes(app, { journal, lead, description, title: basename(resolve(folder)) });
    await app.ready();
    journal.start();
    let closing: Promise<void> | undefined;
    const close = async (): Promise<void> => {
      const patience = setTimeout(() => app.server.closeAllConnections(), CLOSING_MS);
      await Promise.all([app.close(), lead?.close()]);
      clearTimeout(patience);
      await journal.close();
      database.close();
    };
    return {
      handler: app.routing,
      async listen() {
        await app.listen({ host: settings.host, port: settings.port });
        const { address, port } = app.server.address() as AddressInfo;
        return `http://${address.includes(":") ? `[${address}]` : address}:${port}`;
      },
      close: () => (closing ??= close()),
    };
  } catch (error) {
    database.close();
    throw error;
  }
}
