import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";

test("the page of offers learns which offer each kind of visitor clicks", async () => {
  const server = spawn(process.execPath, ["--import", "tsx", "examples/offers.ts", "0", "1"]);
  onTestFinished(() => void server.kill());
  const [address] = /http:\S+/.exec(await once(server.stdout, "data"));
  const get = async (path) => (await fetch(address + path)).text();
  const wanted = { newsletter: "10% off", search: "Free shipping" };

  /** The share of visitors who were shown the offer that they want. */
  async function visit(count) {
    let clicks = 0;
    for (let i = 0; i < count; i++) {
      const from = Object.keys(wanted)[i % 2];
      const [, link, offer] = /href="(.*)">(.*)</.exec(await get(`/?from=${from}`));
      if (offer !== wanted[from]) continue;
      expect(await get(link)).toBe("Thank you.");
      clicks++;
    }
    return clicks / count;
  }

  await visit(200);
  await setTimeout(1100);
  expect((await fetch(`${address}/favicon.ico`)).status).toBe(404);
  // Chance would give a third, and the best single offer a half.
  expect(await visit(60)).toBeGreaterThan(0.8);
});
