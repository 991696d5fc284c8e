import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { HOSTILE, overflow, pixelsOf, useBrowser } from "./harness.js";

const { cli, folder, visit, write } = useBrowser();

/** The report of two shops' daily sales, and the forecasts as JSON. */
async function report(days: number) {
  const lines = Array.from({ length: days }, (_, i) => {
    const day = new Date(Date.UTC(2024, 0, 1 + i)).toISOString().slice(0, 10);
    return `${day},Oslo,${50 + 5 * (i % 7) + ((i * i) % 5)}\n${day},${HOSTILE},${900 + ((i * i) % 13)}`;
  });
  write("sales.csv", ["day,shop,sold", ...lines].join("\n"));
  const flags = "--time day --target sold --by shop --horizon 7 --json --report out.html".split(" ");
  const { series } = JSON.parse(cli("forecast", "sales.csv", ...flags));
  return { series, page: await visit(pathToFileURL(`${folder}/out.html`).href, { offline: true }) };
}

test("the report draws the chosen series with the figures that the command gives, and its name stays text", async () => {
  const { series, page } = await report(60);
  expect(await page.textContent("h2")).toBe("The next 7 steps of sold for Oslo");
  await expect.poll(() => pixelsOf(page, [0x00, 0x72, 0xb2])).toBeGreaterThan(50);
  await page.getByRole("combobox", { name: "shop" }).selectOption({ index: 1 });
  expect(await page.textContent("h2")).toContain(HOSTILE);
  await page.locator("summary").first().press("Enter");
  const { time, prediction, lower, upper } = series[1].forecast[0];
  const first = await page.locator("details[open] tbody tr").first().locator("th, td").allTextContents();
  expect(first).toEqual([time, ...[prediction, lower, upper].map((value) => value.toFixed(1))]);

  const chart = page.locator(".u-over").first();
  const box = await chart.boundingBox();
  await chart.hover({ position: { x: (box?.width ?? 0) - 3, y: 20 } });
  await expect.poll(() => page.locator(".tooltip:visible").textContent()).toMatch(/2024-03-07.*90% interval/);
});

test("the report fits a phone, and follows the colour scheme", async () => {
  const { page } = await report(60);
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => pixelsOf(page, [0x56, 0xb4, 0xe9])).toBeGreaterThan(20);
  await expect.poll(() => overflow(page)).toBe(0);
});

test("a series too short to score says so, and draws no errors", async () => {
  const { page } = await report(3);
  expect(await page.textContent("main")).toContain("too few rows");
  expect(await page.locator("canvas:visible").count()).toBe(1);
});
