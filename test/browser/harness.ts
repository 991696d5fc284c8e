import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Browser, BrowserContext, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchChromium } from "../../scripts/chromium.js";

export const HOSTILE = "</script><img src=x onerror=alert(1)>";
export const PHISHING = resolve("data/phishing.csv");

/** The hostile name is the target's, a class's and the only useful feature's. */
export const HOSTILE_CSV = [
  `${HOSTILE},noise,<b>${HOSTILE}`,
  ...Array.from({ length: 300 }, (_, i) => `${i % 7},${(i * i) % 5},${i % 7 > 3 ? `<i>${HOSTILE}` : "<!--"}`),
].join("\n");

/**
 * A browser and a scratch folder for a file of tests. A test fails if its pages log an error, open a dialog or ask
 * for anything but the address that they were opened at.
 */
export function useBrowser() {
  const folder = mkdtempSync(join(tmpdir(), "online-newton-"));
  let browser: Browser;
  const contexts: BrowserContext[] = [];
  const faults: string[] = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(async () => {
    for (const context of contexts.splice(0)) await context.close();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
  });
  return {
    folder,
    faults,
    async visit(address: string, options: BrowserContextOptions = {}): Promise<Page> {
      const context = await browser.newContext(options);
      contexts.push(context);
      context.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
      context.on("weberror", (error) => faults.push(String(error.error())));
      context.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
      context.on("dialog", (dialog) => {
        faults.push(`dialog: ${dialog.message()}`);
        return dialog.dismiss();
      });
      // Nothing here is timed, and a busy machine must not fail it.
      context.setDefaultTimeout(120_000);
      const page = await context.newPage();
      await page.goto(address);
      return page;
    },
    write(name: string, text: string | Buffer): string {
      writeFileSync(join(folder, name), text);
      return join(folder, name);
    },
    /** Runs the built command line in the scratch folder, and gives its standard output. */
    cli(...args: string[]): string {
      const command = [resolve("dist/cli/main.js"), ...args];
      return execFileSync(process.execPath, command, { cwd: folder, encoding: "utf8", stdio: "pipe" });
    },
  };
}

/** The text of the ranked table's cells, by learner. */
export async function ranking(page: Page): Promise<Record<string, string[]>> {
  const rows = await page.$$eval(".ranking tbody tr", (lines) =>
    lines.map((line) => [...line.querySelectorAll(".tag, td")].map((cell) => cell.textContent ?? "")),
  );
  return Object.fromEntries(rows.map(([name, ...cells]) => [name, cells]));
}

/** How many pixels of a chart, by default the first, have exactly this colour. */
export function pixelsOf(page: Page, colour: [number, number, number], chart = "canvas"): Promise<number> {
  return page.$eval(
    chart,
    (canvas: HTMLCanvasElement, rgb) => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy?.drawImage(canvas, 0, 0);
      const data = copy?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      let count = 0;
      for (let i = 0; i < data.length; i += 4) if (rgb.every((part, j) => data[i + j] === part)) count++;
      return count;
    },
    colour,
  );
}

export function overflow(page: Page): Promise<number> {
  return page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
}

export const PHONE = { viewport: { width: 390, height: 844 } };
export const LAPTOP = { viewport: { width: 1280, height: 800 } };

export const csv = (header: string, rows: number, line: (i: number) => unknown[]) =>
  [header, ...Array.from({ length: rows }, (_, i) => line(i).join())].join("\n");

/** Noise between -1 and 1, the same on every run. */
export const noise = (i: number, column = 0) =>
  2 * Math.abs((Math.sin(i * 12.9898 + column * 78.233) * 43758.5453) % 1) - 1;

/** The boxes that hide part of their table, each with whether it says so. */
export function cutTables(page: Page): Promise<Record<string, boolean>> {
  return page.$$eval(".scroller", (boxes) =>
    Object.fromEntries(
      boxes
        .filter((box) => box.checkVisibility() && box.scrollWidth > box.clientWidth + 1)
        .map((box) => [box.ariaLabel, getComputedStyle(box, "::before").content.includes("Scroll")]),
    ),
  );
}

/** Whether an element lies wholly on the screen, with nothing over it. */
export function inSight(page: Page, selector: string): Promise<boolean> {
  return page.$eval(selector, (node) => {
    const { left, top, right, bottom } = node.getBoundingClientRect();
    const inside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
    return inside && node.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
  });
}

/** Draws the charts again at this width, and gives each text on their canvases, with whether an edge cuts it. */
export async function chartTexts(page: Page, width: number): Promise<{ text: string; cut: boolean }[]> {
  await page.evaluate(() => {
    const { prototype } = CanvasRenderingContext2D;
    const { fillText, clearRect } = prototype;
    prototype.clearRect = function (...area) {
      Object.assign(this.canvas, { texts: [] });
      clearRect.apply(this, area);
    };
    prototype.fillText = function (text, x, y) {
      const { actualBoundingBoxLeft: left, actualBoundingBoxRight: right } = this.measureText(text);
      const cut = this.getTransform().isIdentity && (x - left < 0 || x + right > this.canvas.width);
      this.canvas.texts?.push({ text, cut });
      fillText.call(this, text, x, y);
    };
    for (const canvas of document.querySelectorAll("canvas")) canvas.texts = undefined;
  });
  await page.setViewportSize({ width, height: 800 });
  await page.waitForFunction(() => [...document.querySelectorAll("canvas")].some(({ texts }) => texts?.length));
  return page.$$eval("canvas", (all) => all.flatMap(({ texts }) => texts ?? []));
}
