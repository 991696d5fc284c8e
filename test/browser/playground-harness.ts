import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect } from "vitest";
import { servePlayground } from "../../playground/server.js";
import { useBrowser } from "./harness.js";

export const until = (page: Page, status: string | RegExp) =>
  expect.poll(() => page.textContent("#status")).toMatch(status);

/** `useBrowser`, with a server of the playground. */
export function usePlayground() {
  const browser = useBrowser();
  let server: Server;
  beforeAll(async () => {
    server = await servePlayground(0);
  });
  afterAll(() => void server.close());
  const bound = () => server.address() as AddressInfo;
  const address = () => `http://127.0.0.1:${bound().port}/`;
  return {
    ...browser,
    bound,
    address,
    /** Opens the page, and waits for its first race. */
    async playground(options: BrowserContextOptions = {}): Promise<Page> {
      const page = await browser.visit(address(), { reducedMotion: "reduce", ...options });
      await until(page, "Finished 1,250 rows.");
      return page;
    },
    /** Saves a learner, or else the one on offer, as model.json. */
    async download(page: Page, learner?: string): Promise<void> {
      if (learner !== undefined) await page.getByLabel("Model to download").selectOption(learner);
      const [file] = await Promise.all([page.waitForEvent("download"), page.locator("#download").press("Enter")]);
      await file.saveAs(`${browser.folder}/model.json`);
    },
  };
}
