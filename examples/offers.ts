/**
 * A page that picks an offer for each visitor, and learns from the clicks. A view with no click within ten minutes
 * counts as a miss. A second argument sets that wait in seconds.
 *
 *     npx tsx examples/offers.ts 8080
 *     open 'http://127.0.0.1:8080/?from=newsletter'
 */
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Bandit } from "online-newton";

const WAIT_MS = 1000 * Number(process.argv[3] ?? 600);

const bandit = new Bandit({
  actions: [
    { id: "Free shipping", kind: "service", worth: 5 },
    { id: "10% off", kind: "discount", worth: 10 },
    { id: "A free month", kind: "trial", worth: 15 },
  ],
});
/** The views that wait for their reward, and whether each has been clicked. */
const clicked = new Map<string, boolean>();

function page(from: string | null, agent: string): string {
  const choice = bandit.choose({ from, mobile: agent.includes("Mobi") });
  const view = randomUUID();
  clicked.set(view, false);
  // Clicks wait as long as misses do. Learned at once, they would flatter whichever offer was shown last.
  setTimeout(() => {
    bandit.learn(choice, clicked.get(view) === true);
    clicked.delete(view);
  }, WAIT_MS);
  return `<a href="/click?view=${view}">${choice.action.id}</a>`;
}

const server = createServer((request, response) => {
  const [path, query] = (request.url ?? "").split("?");
  const parameters = new URLSearchParams(query);
  const view = parameters.get("view") ?? "";
  response.setHeader("content-type", "text/html; charset=utf-8").setHeader("cache-control", "no-store");
  if (path === "/") {
    response.end(page(parameters.get("from"), request.headers["user-agent"] ?? ""));
  } else if (path === "/click") {
    if (clicked.has(view)) clicked.set(view, true);
    response.end("Thank you.");
  } else {
    response.writeHead(404).end("Not found.");
  }
});

server.listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
