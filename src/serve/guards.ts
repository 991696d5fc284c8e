/** Who may talk to a service. */
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIPv4 } from "node:net";
import { failure, type Reply } from "./replies.js";

export const TOKEN_VARIABLE = "ONLINE_NEWTON_TOKEN";

const NO_TOKEN = failure(401, "no-token", 'Send the token as "Authorization: Bearer TOKEN", or as a password.');
const OTHER_SITE = failure(
  403,
  "other-site",
  "Pages of other sites may not use this service. Call it from your server.",
);
const OTHER_HOST = failure(403, "other-host", `Without ${TOKEN_VARIABLE}, the service answers only as localhost.`);

export function isLoopback(host: string): boolean {
  const address = host.replace(/^::ffff:/, "");
  return isIPv4(address) ? address.startsWith("127.") : ["localhost", "::1", "[::1]"].includes(host.toLowerCase());
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/** A browser has no field for a bearer token, but it will ask for a password. The user's name does not matter. */
function secretOf(authorization = ""): string {
  const [, scheme = "", value = ""] = /^(\S+) +(.*)$/.exec(authorization) ?? [];
  if (scheme.toLowerCase() === "bearer") return value;
  const login = scheme.toLowerCase() === "basic" ? Buffer.from(value, "base64").toString() : "";
  return login.slice(login.indexOf(":") + 1);
}

/** A page on any site can make its visitor's browser send requests here, with any password that it remembers. */
function isFromOtherSite({ headers, method }: IncomingMessage): boolean {
  const { origin, host, "sec-fetch-site": site } = headers;
  if (site === undefined) return origin !== undefined && origin.replace(/^https?:\/\//, "") !== host;
  const isLink = method === "GET" && headers["sec-fetch-dest"] === "document";
  return site !== "same-origin" && site !== "none" && !isLink;
}

/** Gives the refusal of a request, if it is to be refused. `isOpen` says that its route needs no token. */
export function guard(token: string | undefined): (request: IncomingMessage, isOpen: boolean) => Reply | undefined {
  const expected = token === undefined ? undefined : digest(token);
  return (request, isOpen) => {
    if (isFromOtherSite(request)) return OTHER_SITE;
    if (expected)
      return isOpen || timingSafeEqual(digest(secretOf(request.headers.authorization)), expected)
        ? undefined
        : NO_TOKEN;
    // A site can point its own name at 127.0.0.1, which would make its page's requests look like our own.
    const name = (request.headers.host ?? "").replace(/:\d+$/, "");
    // A Unix socket has no address, and is as local as loopback.
    return isLoopback(name) && isLoopback(request.socket.localAddress ?? "::1") ? undefined : OTHER_HOST;
  };
}
