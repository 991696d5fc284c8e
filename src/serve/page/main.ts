/** The script of a service's page. The build bundles it, with uPlot, into page.generated.ts. */
import { ServiceView } from "./view.js";

const REFRESH_MS = 2000;

const view = new ServiceView(document.querySelector("main") as HTMLElement);
// The service may be mounted under a path. `origin` leaves out a password in the address, which `fetch` would refuse.
const root = location.origin + location.pathname.replace(/\/?$/, "/");

async function get<Body>(route: string): Promise<Body> {
  const response = await fetch(root + route).catch(() => Promise.reject(new Error("The service does not answer.")));
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return body;
}

async function refresh(): Promise<void> {
  try {
    view.show(await get(`status${location.search}`), await get("history"));
  } catch (error) {
    view.showOffline((error as Error).message);
  }
  // A hidden tab gets no frames, and so asks for nothing.
  setTimeout(() => requestAnimationFrame(refresh), REFRESH_MS);
}

void refresh();
