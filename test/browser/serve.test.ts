import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../serve/command.js";
import { newFolder, range, visit as row } from "../serve/support.js";
import { HOSTILE, LAPTOP, overflow, PHONE, pixelsOf, useBrowser } from "./harness.js";

const { visit, faults } = useBrowser();

test.each([
  ["laptop", LAPTOP],
  ["phone", PHONE],
])("a service's page follows its events on a %s, and shows their text as text", async (_, screen) => {
  const { address, post, status, server } = await serve(newFolder(), "--task binary");
  const page = await visit(address, screen);
  const text = (selector) => page.locator(selector).first().textContent();
  await expect.poll(() => text(".verdict")).toBe("Waiting for the first event");

  const hostile = (scale) => (i) => ({ features: { [HOSTILE]: scale * row(i).features.price }, label: row(i).label });
  await post(range(900, hostile(1)));
  await expect
    .poll(() => text(".verdict"))
    .toMatch(/^On the last 900 rows the log loss is \d\d\.\d% below a constant's/);
  expect(Number(await text(".amount"))).toBeCloseTo((await status()).quality.recent.value, 3);
  expect(await text(".features .name")).toBe(HOSTILE);
  expect(await pixelsOf(page, [0x00, 0x72, 0xb2])).toBeGreaterThan(50);

  await post(range(200, hostile(1000)));
  await expect.poll(() => text(".warnings")).toContain(`${HOSTILE}" has changed`);
  expect(await overflow(page)).toBeLessThanOrEqual(0);

  expect(faults).toEqual([]);
  await server.stop();
  await expect.poll(() => text(".offline")).toContain("no longer live");
  await page.close();
  faults.length = 0;
});

test("a bandit's page, behind a token, shows its actions and its lead", async () => {
  const flags = "--task bandit --actions good,poor --epsilon 0.3 --seed 1";
  const { address, request } = await serve(newFolder(), flags, { ONLINE_NEWTON_TOKEN: "secret" });
  const headers = { authorization: "Bearer secret" };
  const post = async (events) =>
    (await request("/events", { method: "POST", body: JSON.stringify(events), headers })).body;
  for (let round = 0; round < 10; round++) {
    const answers = await post(range(30, (i) => ({ id: `${round} ${i}`, features: {} })));
    await post(answers.map(({ id, action }) => ({ id, label: action === "good" })));
  }
  const page = await visit(address, { ...PHONE, httpCredentials: { username: "anyone", password: "secret" } });
  await expect.poll(() => page.locator(".summary").textContent()).toMatch(/It earns 0\.[23]\d+ more for each choice/);
  expect(await page.locator(".features li").allTextContents()).toEqual([
    expect.stringMatching(/^good[78]\d\.\d% · 1\.000$/),
    expect.stringMatching(/^poor[12]\d\.\d% · 0\.000$/),
  ]);
  expect(await overflow(page)).toBeLessThanOrEqual(0);
});

test("another site's page cannot teach a service", async () => {
  const { address, status } = await serve(newFolder(), "--task binary");
  const site = createServer((_, response) => response.end("Another site")).listen(0, "127.0.0.1");
  onTestFinished(() => void site.close());
  await once(site, "listening");
  const page = await visit(`http://127.0.0.1:${site.address().port}`);
  const answered = page.waitForResponse(`${address}/events`);
  const options = { method: "POST", mode: "no-cors", body: JSON.stringify(row(1)) };
  await page.evaluate(([url, init]) => void fetch(url, init).catch(() => {}), [`${address}/events`, options]);
  expect((await answered).status()).toBe(403);
  expect((await status()).counts.events).toBe(0);
  await page.close();
  faults.length = 0;
});
