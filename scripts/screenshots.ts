/**
 * Makes the pictures in docs/images from the built package: `npx tsx scripts/screenshots.ts`.
 * The pages use the font Inter where it is installed (fonts-inter on Debian).
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { Server } from "../bench/serve/server.js";
import { servePlayground } from "../playground/server.js";
import { phishing } from "../src/datasets/index.js";
import { launchChromium } from "./chromium.js";

/** Shoots the page down to just above a heading, wherever the fonts have put it. */
async function shoot(page: Page, path: string, heading: string): Promise<void> {
  const top = await page.getByRole("heading", { name: heading }).evaluate((node) => node.getBoundingClientRect().top);
  const width = await page.evaluate(() => innerWidth);
  await page.screenshot({ path, fullPage: true, clip: { x: 0, y: 0, width, height: top - 6 } });
}

const folder: string = mkdtempSync(join(tmpdir(), "screenshots-"));
const report: string = join(folder, "report.html");
execFileSync(process.execPath, ["dist/cli/main.js", "compare", "--report", report], { stdio: "ignore" });
const server = await servePlayground(0);
const service = Server.on(join(folder, "phishing"), "--task binary");
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 1000 } });
  await page.goto(pathToFileURL(report).href);
  await shoot(page, "docs/images/report.png", "What was read");

  for (const half of [0, 625]) {
    const events = [...phishing()].slice(half, half + 625).map(([features, label]) => ({ features, label }));
    await fetch(`${await service.address}/events`, { method: "POST", body: JSON.stringify(events) });
  }
  await page.goto(await service.address);
  await page.getByText("below a constant's").waitFor();
  await shoot(page, "docs/images/serve.png", "Traffic");

  await page.setViewportSize({ width: 1360, height: 1000 });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  await page.getByLabel("Greenhouse").check();
  await page.getByText("Finished 5,000 rows.").waitFor();
  await shoot(page, "docs/images/playground.png", "A closer look");
} finally {
  await browser.close();
  server.close();
  await service.stop();
  rmSync(folder, { recursive: true });
}
