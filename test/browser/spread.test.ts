import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { csv, noise, overflow, PHONE, pixelsOf, useBrowser } from "./harness.js";

const { cli, folder, visit, write } = useBrowser();
const BAND = "Interval against prediction";
const QUANTILES = "Targets under each quantile";

function report(command: string, target: (i: number) => number, options = {}) {
  const file = write(
    "a.csv",
    csv("size,y", 3000, (i) => [(2 + noise(i)).toFixed(3), target(i)]),
  );
  cli(command, file, "--target", "y", "--task", "regression", "--report", "out.html");
  return visit(pathToFileURL(`${folder}/out.html`).href, { offline: true, ...options });
}

const price = (i: number) => 100 * (2 + noise(i)) * (1 + 0.3 * noise(i, 1));
const card = (title: string) => `.card:has(h3:text-is("${title}"))`;

function figures(page, title: string): Promise<string[][]> {
  return page.$$eval(`${card(title)} tbody tr`, (rows) =>
    rows.map((row) => [...row.children].map((cell) => cell.textContent)),
  );
}

test("a regression's report draws a band that widens with the prediction, and quantiles that hold", async () => {
  const page = await report("learn", price, PHONE);
  for (const title of [BAND, QUANTILES]) {
    await page.locator(card(title)).scrollIntoViewIfNeeded();
    await expect.poll(() => pixelsOf(page, [0x00, 0x72, 0xb2], `${card(title)} canvas`)).toBeGreaterThan(20);
  }
  const parts = await figures(page, BAND);
  const widths = parts.map(([, interval]) => interval.split(" to ").reduce((low, high) => +high - +low));
  // The noise is ±30% of a price, and the outer fifths' prices are about 120 and 280.
  expect(widths[4] / widths[0]).toBeGreaterThan(1.7);
  for (const [, , covered] of parts) expect(Math.abs(Number.parseFloat(covered) - 90)).toBeLessThan(7);
  const shares = await figures(page, QUANTILES);
  expect(shares).toHaveLength(11);
  for (const [p, share] of shares) expect(Math.abs(Number.parseFloat(share) - 100 * +p)).toBeLessThan(4);
  expect(await overflow(page)).toBeLessThanOrEqual(0);
});

test("whole targets get a line on each side of the diagonal, and a learner with no distribution gets no cards", async () => {
  const page = await report("compare", (i) => Math.round(price(i) / 80));
  await page.getByRole("radio", { name: "Adaptive" }).check();
  expect(await page.textContent(`${card(QUANTILES)} .hint`)).toContain("between the lines");
  const [, atOrUnder, under] = (await figures(page, QUANTILES))[5].map(Number.parseFloat);
  expect(under < 50 && atOrUnder > 50).toBe(true);
  await page.getByRole("radio", { name: "SGD" }).check();
  for (const title of [BAND, QUANTILES]) expect(await page.isVisible(card(title))).toBe(false);
});
