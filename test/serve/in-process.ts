import { openService } from "online-newton/serve";
import { onTestFinished, vi } from "vitest";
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

/** Puts the service's clock and its timer in the test's hands. Gives the function that moves both. */
export function useClock() {
  vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval", "performance"], now: Date.UTC(2025, 0, 1) });
  onTestFinished(() => void vi.useRealTimers());
  return (seconds) => {
    vi.setSystemTime(Date.now() + 1000 * seconds);
    vi.advanceTimersByTime(3000);
  };
}
