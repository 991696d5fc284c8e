import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { Server } from "../../bench/serve/server.js";
import { clientOf, newFolder } from "../serve/support.js";
import { checkout, run } from "./project.js";

async function serve(...words: string[]) {
  const server = new Server([
    join(inject("project"), "node_modules/.bin/online-newton"),
    "serve",
    ...words,
    "--port",
    "0",
  ]);
  onTestFinished(() => server.stop("SIGKILL"));
  return { server, ...clientOf(await server.address) };
}

test("the installed command runs the README's three lines, and resumes after a kill", async () => {
  const lines = /^online-newton serve \w+ (.*)\n(curl .*)\n(curl .*)/m.exec(
    readFileSync(join(checkout, "README.md"), "utf8"),
  );
  const [folder, model] = [newFolder(), join(inject("project"), "model.json")];
  const learn = ["learn", "phishing.csv", "--target", "is_phishing", "--save", model];
  run(inject("project"), "node_modules/.bin/online-newton", ...learn);
  const { server, address } = await serve(
    folder,
    ...lines[1].split(" ").map((word) => word.replace("model.json", model)),
  );
  const curl = (line) => JSON.parse(run(inject("project"), "sh", "-c", line.replace("localhost:8080", address)));
  const [answer, receipt] = [curl(lines[2]), curl(lines[3])];
  // Most sites of the table with those two values are phishing, and a new model would say 0.5.
  expect(answer.probabilities[1]).toBeGreaterThan(0.6);
  expect(receipt.status).toBe("learned");
  await server.stop("SIGKILL");
  const { status, request } = await serve(folder);
  expect((await status()).rows).toBe(1);
  expect((await request("/")).text).toContain("Quality over time");
});

test("the installed command finds the thread that judges a bandit", async () => {
  const { post, status } = await serve(newFolder(), "--task", "bandit", "--actions", "a,b");
  await post([
    { id: 1, features: {} },
    { id: 1, label: 1 },
  ]);
  await expect.poll(async () => (await status()).lead?.rows, { timeout: 60_000 }).toBe(1);
});
