import { save } from "online-newton";
import { openService } from "online-newton/serve";
import { onTestFinished } from "vitest";
import { Journal } from "../../src/serve/journal.js";
import { kindOf } from "../../src/serve/kinds.js";
import { firstSettings } from "../../src/serve/settings.js";
import { ServiceState } from "../../src/serve/state.js";
import { clientOf, newFolder } from "./support.js";

/** A service in this process, on a free port of loopback. */
export async function start(options = {}, folder = newFolder()) {
  const service = await openService(folder, { port: 0, ...options });
  onTestFinished(() => service.close());
  const client = clientOf(await service.listen(), options.token && { authorization: `Bearer ${options.token}` });
  const restart = async (changed = {}) => {
    await service.close();
    return start(changed, folder);
  };
  return { ...client, service, folder, restart };
}

/** The parts of a service, without HTTP and without a clock. */
export function parts(database, options, first) {
  const settings = firstSettings(options, undefined);
  return new Journal(database, new ServiceState(database, settings, kindOf(settings, first && save(first))), () => {});
}
