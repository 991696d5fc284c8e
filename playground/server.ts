import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { basename, extname } from "node:path";
import { buildSync } from "esbuild";
import { uplotNotice } from "../scripts/build-report.js";

const TYPES: Record<string, string> = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

/** With no `connect-src`, the browser itself keeps the page and its worker from sending anything. */
const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src data:; form-action 'none'";

/** The static files, by name. */
function bundle(): Map<string, Uint8Array> {
  const { outputFiles } = buildSync({
    entryPoints: ["index.html", "style.css", "page.ts", "worker.ts"].map((name) => `playground/${name}`),
    loader: { ".html": "copy" },
    banner: { js: uplotNotice() },
    bundle: true,
    // What only some files need, such as the reader of Parquet, is a chunk of its own.
    splitting: true,
    format: "esm",
    outdir: "site",
    write: false,
  });
  return new Map(outputFiles.map(({ path, contents }) => [`/${basename(path)}`, contents]));
}

/** Serves those files, and no others, on loopback. Port 0 takes any that is free. */
export async function servePlayground(port: number): Promise<Server> {
  const files = bundle();
  const server = createServer((request, response) => {
    const [path] = (request.url ?? "/").split("?");
    const name = path === "/" ? "/index.html" : path;
    const file = files.get(name);
    if (file === undefined) response.writeHead(404).end("Not found");
    else response.writeHead(200, { "Content-Type": TYPES[extname(name)], "Content-Security-Policy": POLICY }).end(file);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}
