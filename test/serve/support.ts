import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Libsql from "libsql";
import { onTestFinished } from "vitest";

/** The path of a folder that does not exist yet, and is removed after the test. */
export function newFolder() {
  const scratch = mkdtempSync(join(tmpdir(), "serve-"));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  return join(scratch, "service");
}

export function clientOf(address, headers = {}) {
  async function request(path, options = {}) {
    const response = await fetch(address + path, { headers, ...options });
    const text = await response.text();
    const isJson = response.headers.get("content-type").includes("json");
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
  const send = (body) =>
    request("/events", {
      method: "POST",
      body: typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
  return {
    address,
    request,
    send,
    post: async (body) => (await send(body)).body,
    status: async (query = "") => (await request(`/status${query}`)).body,
  };
}

/** Asks the folder's database, as a user would. */
export function query(folder, sql) {
  const database = new Libsql(join(folder, "service.db"));
  try {
    return database.prepare(sql).raw().all();
  } finally {
    database.close();
  }
}

/** A row of which the first column decides the label. */
export function visit(i) {
  const price = (i * 7) % 10;
  return { features: { price, hour: (i * 5) % 24, town: ["Oslo", "Rome", "NA"][i % 3] }, label: price + (i % 4) > 5 };
}

export const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
