import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { start } from "./in-process.js";
import { clientOf, range } from "./support.js";

/** The status of a request with headers that `fetch` would not let us set. */
async function statusOf(address, path, headers, method = "GET") {
  const [response] = await once(
    request(address + path, { method, headers }).end(method === "POST" ? '{"features":{}}' : ""),
    "response",
  );
  response.resume();
  return response.statusCode;
}

test("without a token it listens on loopback, and only there", async () => {
  const { address, restart } = await start({ task: "binary" });
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  await expect(restart({ host: "0.0.0.0" })).rejects.toMatchObject({ code: "no-token" });
});

test("it refuses other sites' pages and foreign host names, and learns nothing from them", async () => {
  const { address, status } = await start({ task: "binary" });
  const { port } = new URL(address);
  const refused = [
    { origin: "https://shop.example" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
    { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" },
    { "sec-fetch-site": "same-site" },
    { host: `shop.example:${port}` },
    { host: `127.0.0.1.shop.example:${port}`, origin: `http://127.0.0.1.shop.example:${port}` },
  ];
  for (const headers of refused)
    expect(await statusOf(address, "/events", headers, "POST"), JSON.stringify(headers)).toBe(403);
  expect(await statusOf(address, "/model", { "sec-fetch-site": "cross-site", "sec-fetch-dest": "script" })).toBe(403);
  expect((await status()).counts.events).toBe(0);
  for (const headers of [{}, { origin: address }, { host: `LocalHost:${port}` }, { host: `[::1]:${port}` }]) {
    expect(await statusOf(address, "/events", headers, "POST")).toBe(200);
  }
  expect(await statusOf(address, "/", { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" })).toBe(200);
});

test("a token guards every route but the health check, and a browser may give it as a password", async () => {
  const { address, request: asOwner } = await start({ task: "binary", token: "open-sesame" });
  const paths = Object.keys((await asOwner("/openapi.json")).body.paths);
  expect(paths).toHaveLength(8);
  for (const path of paths) {
    const as = (authorization) =>
      statusOf(address, path, { authorization, host: "behind.proxy.example" }, path === "/events" ? "POST" : "GET");
    const strangers = [await as(""), await as("Bearer open-sesam"), await as(`Basic ${btoa("open-sesame:")}`)];
    expect(strangers, path).toEqual(range(3, () => (path === "/healthz" ? 200 : 401)));
    expect([await as("Bearer open-sesame"), await as(`Basic ${btoa("anyone:open-sesame")}`)], path).toEqual([200, 200]);
  }
});

test("a body or a list past its limit gets 413, and a wrong route or method says so", async () => {
  const { send, request: ask, status } = await start({ task: "binary" });
  expect(await send({ features: { note: "x".repeat(2 ** 20) } })).toMatchObject({
    status: 413,
    body: { error: { code: "body-too-large" } },
  });
  expect(await send(range(1001, () => ({ features: {} })))).toMatchObject({
    status: 413,
    body: { error: { code: "list-too-long" } },
  });
  expect((await status()).counts.events).toBe(0);
  expect((await send(`${"[".repeat(100_000)}${"]".repeat(100_000)}`)).body).toMatchObject([{ error: {} }]);
  expect([(await ask("/events")).status, (await ask("/event")).status]).toEqual([405, 404]);
});

test("a program can mount the handler in its own server, under a path", async () => {
  const { service } = await start({ task: "binary" });
  const server = createServer((incoming, response) => {
    incoming.url = incoming.url.slice("/ml".length);
    service.handler(incoming, response);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { post } = clientOf(`http://127.0.0.1:${server.address().port}/ml`);
  expect(await post({ features: {} })).toEqual({ prediction: false, probabilities: { false: 0.5, true: 0.5 } });
});
