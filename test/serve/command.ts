import { onTestFinished } from "vitest";
import { Server } from "../../bench/serve/server.js";
import { clientOf } from "./support.js";

/** The built command, which is killed when the test ends. */
export function spawnServer(folder, flags, environment) {
  const server = Server.on(folder, flags, environment);
  onTestFinished(() => server.stop("SIGKILL"));
  return server;
}

export async function serve(folder, flags, environment) {
  const server = spawnServer(folder, flags, environment);
  return { server, ...clientOf(await server.address) };
}
