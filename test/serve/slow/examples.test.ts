import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Server } from "../../../bench/serve/server.js";
import { serve } from "../command.js";
import { newFolder } from "../support.js";

test.each([
  ["offers", { newsletter: "10% off", search: "Free shipping" }],
  ["click-server", { newsletter: "hats", search: "shoes" }],
])("the %s example learns what each kind of visitor clicks", async (name, wanted) => {
  const file = `examples/${name}.ts`;
  const [, flags] = /online-newton serve \w+ (.*)/.exec(readFileSync(file, "utf8"));
  const service = await serve(newFolder(), `${flags} --max-age 2`);
  const site = new Server(["--import", "tsx", file, "0", service.address]);
  onTestFinished(() => site.stop());
  const get = async (path) => (await fetch((await site.address) + path)).text();

  /** The share of visitors who were shown what they want. */
  async function visit(count) {
    let clicks = 0;
    for (let i = 0; i < count; i++) {
      const from = Object.keys(wanted)[i % 2];
      const [, link, text] = /href="(.*)">(.*)</.exec(await get(`/?from=${from}`));
      if (text !== wanted[from]) continue;
      expect(await get(link)).toBe("Thank you.");
      clicks++;
    }
    return clicks / count;
  }

  await visit(300);
  await expect.poll(async () => (await service.status()).waiting).toBe(0);
  expect([await get("/favicon.ico"), await get("/click")]).toEqual(["Not found.", "Something went wrong."]);
  // The best single choice would give a half.
  expect(await visit(150)).toBeGreaterThan(0.75);
});
