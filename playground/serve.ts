/** `npm run playground [-- PORT]` serves the playground on loopback. */
import type { AddressInfo } from "node:net";
import { servePlayground } from "./server.js";

try {
  const server = await servePlayground(Number(process.argv[2] ?? 8000));
  console.log(`The playground is at http://127.0.0.1:${(server.address() as AddressInfo).port}/. Ctrl+C stops it.`);
} catch (error) {
  console.error(`${(error as Error).message}\nFor another port, run: npm run playground -- 8001`);
  process.exitCode = 1;
}
