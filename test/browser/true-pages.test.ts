import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { chartTexts, csv, LAPTOP, noise, PHONE, pixelsOf, ranking, useBrowser } from "./harness.js";

const { cli, folder, visit, write } = useBrowser();

function report(line: string, text: string) {
  write("in.csv", text);
  const output = cli(...line.split(" "), "in.csv", "--report", "out.html");
  return visit(pathToFileURL(`${folder}/out.html`).href, { offline: true, ...LAPTOP }).then((page) => ({
    page,
    output,
  }));
}

const day = (i: number) => new Date(Date.UTC(2024, 0, 1 + i)).toJSON().slice(0, 10);
/** The colour of a series' past, in the light scheme. */
const colourOfPast = (page) =>
  page.evaluate(() => getComputedStyle(document.querySelector(".swatch")).backgroundColor.match(/\d+/g).map(Number));

test("the past of a later series is drawn, though each of its values stands between gaps", async () => {
  const line = (i: number) => [day(i >> 1), i % 2 ? "gappy" : "whole", i % 4 === 3 && i > 20 ? "" : 50 + 9 * noise(i)];
  const { page } = await report("forecast --time day --target y --by shop --horizon 3", csv("day,shop,y", 202, line));
  const past = await colourOfPast(page);
  const onAxes = async () => pixelsOf(page, past);
  await page.getByRole("combobox", { name: "shop" }).selectOption("gappy");
  await page.evaluate(() => new Promise(requestAnimationFrame));
  // Each of some eighteen dots has a few pixels of the full colour.
  expect(await onAxes()).toBeGreaterThan(60);
});

test("a narrow interval shows digits enough to tell its ends apart, and no label of a time axis is cut", async () => {
  const hour = (i: number) => `${day(Math.floor(i / 24))}T${String(i % 24).padStart(2, "0")}:00:00+01:00`;
  const text = csv("at,y", 240, (i) => [hour(i), 101.32 + 0.02 * noise(i)]);
  const { page, output } = await report("forecast --time at --target y --horizon 25 --json", text);
  const { prediction, lower, upper } = JSON.parse(output).series[0].forecast[0];
  const cells = await page.locator("details tbody tr").first().locator("td").allTextContents();
  for (const [i, value] of [prediction, lower, upper].entries()) expect(Number(cells[i])).toBeCloseTo(value, 2.9);
  for (const width of [1100, 700, 360]) {
    const texts = await chartTexts(page, width);
    expect(texts.filter(({ text }) => /^2024-/.test(text)).length).toBeGreaterThan(1);
    expect(texts.filter(({ cut }) => cut)).toEqual([]);
  }
});

test.each([2, 40])("with %i keys, the trees' curves are of one key, which is named", async (keys) => {
  const line = (i: number) => [`k${i % keys}`, noise(i), (i % 2 ? -10 : 10) * noise(i) + noise(i, 1)];
  const { page } = await report("learn --target y --by shop --model boosted", csv("shop,a,y", 40 * keys, line));
  const band = page.locator(".band.small");
  expect(await band.locator(".hint").first().textContent()).toContain("the model of the key k0 alone");
  const curve = (await band.locator("tbody td").allTextContents()).map(Number);
  expect(curve.at(-1) - curve[0]).toBeGreaterThan(8);
});

test("long names of classes are whole, on a laptop and on a phone", async () => {
  const names = [
    "Iris-versicolor (garden)",
    "Iris-versicolor (wild)",
    "Insufficient_Weight_Level_II",
    "Other kinds",
    "x",
  ];
  for (const count of [2, 5]) {
    const { page } = await report(
      "learn --target y",
      csv("a,y", 100, (i) => [(i % count) + noise(i), names[i % count]]),
    );
    for (const { viewport } of [LAPTOP, PHONE]) {
      await page.setViewportSize(viewport);
      const hidden = await page.$$eval(".confusion th span", (spans) =>
        spans.map((span) => span.scrollWidth > span.clientWidth + 1 || span.scrollHeight > span.clientHeight + 1),
      );
      expect(hidden).toEqual(Array(2 * count).fill(false));
    }
  }
});

test("a date's curve is drawn over dates", async () => {
  const line = (i: number) => [day((i * 37) % 900), ((i * 37) % 900) / 10 + noise(i)];
  const { page } = await report("learn --target y --model boosted", csv("when,y", 400, line));
  expect(await page.textContent(".band.small h3")).toBe("when");
  for (const date of await page.locator(".band.small tbody th").allTextContents())
    expect(date).toMatch(/^202[456]-\d\d-\d\d$/);
  const texts = await chartTexts(page, 390);
  expect(texts.filter(({ text, cut }) => /^202[456]-/.test(text) && !cut).length).toBeGreaterThan(1);
});

test("the report of a loaded model is of this run's rows, in its heading, its table and its charts", async () => {
  write(
    "first.csv",
    csv("a,y", 700, (i) => [noise(i), Number(noise(i) > 0)]),
  );
  cli("learn", "first.csv", "--target", "y", "--save", "m.json");
  const { page } = await report(
    "learn --load m.json",
    csv("a,y", 200, (i) => [noise(i), Number(noise(i, 1) > 0)]),
  );
  expect(await page.textContent(".ranking .hint")).toContain("over 200 rows");
  const { Adaptive: cells } = await ranking(page);
  const hits = await page
    .locator(".confusion .hit")
    .evaluateAll((all) => all.map((cell) => Number(cell.firstChild.textContent)));
  expect(cells).toContain(`${((hits[0] + hits[1]) / 2).toFixed(2)}%`);
  expect(await page.locator(".chart").first().getAttribute("aria-label")).toContain(
    `200 rows. It ends at: Adaptive ${cells[0]}`,
  );
});
