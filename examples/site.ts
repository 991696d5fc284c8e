/** What click-server.ts and offers.ts share: a client of `online-newton serve`, and a site of one link. */
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const [port = "3000", service = "http://127.0.0.1:8080"] = process.argv.slice(2);

/** Sends an event or a list. It is safe to try again, since an event with an ID is learned only once. */
export async function post<Answer>(events: object): Promise<Answer> {
  for (let attempt = 0; attempt < 5; attempt++) {
    const response = await fetch(`${service}/events`, { method: "POST", body: JSON.stringify(events) }).catch(() => {});
    if (response?.ok) return response.json();
    if (response && response.status !== 503) throw new Error((await response.json()).error.message);
    await sleep(200);
  }
  throw new Error(`No service answers at ${service}. Start it as the top of this example's file shows.`);
}

type Visitor = { from: string | null; mobile: boolean };

/** Serves a page with the link that `choose` gives, and reports a click on it as that ID's label. */
export function site(choose: (visitor: Visitor) => Promise<{ id: string; text: string }>): void {
  async function page(url: string, agent: string): Promise<[status: number, html: string]> {
    const [path, query] = url.split("?");
    const parameters = new URLSearchParams(query);
    if (path === "/") {
      const { id, text } = await choose({ from: parameters.get("from"), mobile: agent.includes("Mobi") });
      return [200, `<a href="/click?view=${id}">${text}</a>`];
    }
    if (path !== "/click") return [404, "Not found."];
    await post({ id: parameters.get("view"), label: true });
    return [200, "Thank you."];
  }

  const server = createServer(async ({ url = "", headers }, response) => {
    const [status, html] = await page(url, headers["user-agent"] ?? "").catch((error: Error): [number, string] => {
      console.error(error.message);
      return [502, "Something went wrong."];
    });
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", "cache-control": "no-store" }).end(html);
  });
  server.listen(Number(port), "127.0.0.1", () => {
    console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  });
}
