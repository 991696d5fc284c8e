import { openService } from "online-newton/serve";
import { onTestFinished } from "vitest";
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
