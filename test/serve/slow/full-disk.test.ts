import { execFileSync } from "node:child_process";
import { AdaptiveClassifier, LabelJoin, save } from "online-newton";
import { expect, test } from "vitest";
import { serve } from "../command.js";
import { newFolder, query, range, visit } from "../support.js";

/** Past this size the system fails the server's writes to any file, as it does on a full disk. */
function limitFiles({ child }, bytes) {
  execFileSync("prlimit", ["--pid", String(child.pid), `--fsize=${bytes}:`]);
}

test.each([
  [200_000, "freed"],
  [1_500_000, "freed"],
  // By now a thread writes the checkpoints.
  [6_000_000, "freed"],
  [6_000_000, "killed"],
  [200_000, "killed"],
  [1_500_000, "stopped"],
])("a disk that fills at %i bytes refuses writes, and nothing is harmed when it is %s", async (bytes, ending) => {
  const folder = newFolder();
  let client = await serve(folder, "--task binary");
  const join = new LabelJoin({ model: new AdaptiveClassifier({ classes: [false, true], maxClasses: 2 }) });
  const batch = (n) =>
    range(200, (i) => 200 * n + i).flatMap((id) => [
      { id, features: visit(id).features },
      { id: id - 900, label: visit(id - 900).label },
    ]);
  const take = (events) => {
    for (const { id, features, label } of events) features ? join.predict(id, features) : join.label(id, label);
  };
  limitFiles(client.server, bytes);
  let n = 0;
  let reply = { status: 200 };
  for (; n < 200; n++) {
    reply = await client.send(batch(n));
    if (reply.status !== 200) break;
    take(batch(n));
  }
  expect(n).toBeGreaterThan(0);
  expect(reply).toMatchObject({ status: 503, body: { error: { code: "cannot-write" } } });
  // With no room at all, no later attempt of the server's can succeed either.
  limitFiles(client.server, 0);
  expect((await client.send(visit(1))).status).toBe(503);
  expect((await client.request("/healthz")).status).toBe(503);
  expect(await client.status()).toMatchObject({
    counts: { events: 400 * n },
    warnings: expect.arrayContaining([{ code: "cannot-write", message: expect.any(String) }]),
  });
  const { features } = visit(3);
  expect((await client.post({ features })).probabilities.true).toBe(join.model.predictProbaOne(features).get(true));
  expect(client.server.remarks).toMatch(/cannot be written/);

  if (ending === "freed") limitFiles(client.server, "unlimited");
  else {
    await client.server.stop(ending === "killed" ? "SIGKILL" : "SIGTERM");
    client = await serve(folder);
  }
  await expect.poll(async () => (await client.request("/healthz")).status).toBe(200);
  for (const events of range(6, (i) => batch(n + i))) {
    expect((await client.send(events)).status).toBe(200);
    take(events);
  }
  expect(await client.status()).toMatchObject({ waiting: join.waiting, counts: { ...join.counts, resent: 0 } });
  await client.server.stop();
  expect(query(folder, "SELECT model FROM models")[0][0] === save(join.model)).toBe(true);
  expect(query(folder, "PRAGMA integrity_check")).toEqual([["ok"]]);
});
