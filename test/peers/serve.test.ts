import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { python } from "../../scripts/peers.js";
import { serve } from "../serve/command.js";
import { newFolder } from "../serve/support.js";

const run = promisify(execFile);
const ONLINE_NEWTON_TOKEN = "open-sesame";

test("the manual's Python client teaches a service", async () => {
  const [, program] = /```python\n([\s\S]*?)```/.exec(readFileSync("docs/serve.md", "utf8"));
  const { address } = await serve(newFolder(), "--task binary", { ONLINE_NEWTON_TOKEN });
  const { stdout } = await run(python(), ["-c", program], { env: { SERVICE: address, ONLINE_NEWTON_TOKEN } });
  expect(stdout).toBe("True\n");
});

test.each([
  ["--task binary", { ONLINE_NEWTON_TOKEN }],
  ["--task multiclass", {}],
  ["--task regression --default-label 0 --max-age 1", {}],
  ["--task bandit --actions a,b", {}],
])("Schemathesis finds nothing in a service with %s", async (flags, environment) => {
  const schemathesis = join(dirname(python()), "schemathesis");
  const folder = newFolder();
  const { address, server } = await serve(folder, flags, environment);
  const login = environment.ONLINE_NEWTON_TOKEN ? ["--header", `Authorization: Bearer ${ONLINE_NEWTON_TOKEN}`] : [];
  const words = ["run", `${address}/openapi.json`, "--checks", "all", "--seed", "1", "--max-examples", "100", ...login];
  const { code = 0, stdout } = await run(schemathesis, words, { cwd: dirname(folder) }).catch((error) => error);
  expect(code, stdout).toBe(0);
  expect(stdout).toMatch(/\d+ generated, \d+ passed/);
  expect(server.remarks).toBe("");
});
