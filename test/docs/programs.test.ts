import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";

const run = (file) => execFileSync(process.execPath, ["--import", "tsx", file], { encoding: "utf8" });

test("npm start prints River's F1 beside the adaptive model's, as the README shows", () => {
  const printed = run("examples/phishing.ts");
  const [newton, adaptive] = [...printed.matchAll(/F1: (.*)%/g)].map(([, f1]) => Number(f1));
  expect(newton).toBe(73.62);
  expect(adaptive).toBeGreaterThanOrEqual(88);
  expect(readFileSync("README.md", "utf8")).toContain(printed);
});

test("the demand forecast finds the 50 sales of a promotion, and its intervals hold about 90% of the days", () => {
  const printed = run("examples/demand.ts");
  expect(Math.abs(Number(/held (.*)%/.exec(printed)[1]) - 90)).toBeLessThan(3);
  expect(Math.abs(Number(/adds (.*) sales/.exec(printed)[1]) - 50)).toBeLessThan(5);
});

test("the click server learns from clicks and from their absence, and survives bad requests", async () => {
  const server = spawn(process.execPath, ["--import", "tsx", "examples/click-server.ts", "0", "2"]);
  onTestFinished(() => void server.kill());
  const [address] = /http:\S+/.exec(await once(server.stdout, "data"));
  const post = async (path, body) => {
    const response = await fetch(address + path, { method: "POST", body: JSON.stringify(body) });
    return { code: response.status, ...(await response.json()) };
  };

  for (let id = 0; id < 60; id++) {
    await post("/views", { id, x: { ad: id % 2 ? "shoes" : "hats" } });
    if (id % 2) expect((await post("/outcomes", { id, clicked: true })).status).toBe("learned");
  }
  expect(await post("/views", { id: "x", x: { ad: 1e200 } })).toEqual({
    code: 400,
    error: expect.stringContaining('"ad"'),
  });
  await new Promise((resolve) => setTimeout(resolve, 2100));
  expect((await post("/outcomes", { id: "never shown", clicked: true })).status).toBe("unknown");
  expect((await post("/views", { id: "a", x: { ad: "shoes" } })).probability).toBeGreaterThan(0.7);
  expect((await post("/views", { id: "b", x: { ad: "hats" } })).probability).toBeLessThan(0.3);
});

test("processes that merge every round do better than one that learns alone", () => {
  const [alone, merged] = [...run("examples/shards.ts").matchAll(/LogLoss: (.*)/g)].map(([, loss]) => Number(loss));
  expect(merged).toBeLessThan(alone);
});
