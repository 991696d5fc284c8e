import { isIPv6 } from "node:net";
import type { ConnectionOptions } from "@platformatic/kafka";
import { InputError } from "../../core/errors.js";
import { phrase, setting } from "../../core/phrase.js";

/**
 * How to reach a cluster. `tls` is Node's TLS options, and both it and `sasl` go to the client as they are. A
 * `sasl.token` that is a function is called at every login, so it can hand over a fresh token.
 */
export interface ClusterOptions extends Pick<ConnectionOptions, "tls" | "sasl"> {
  /** Each as host:port, or [address]:port for IPv6. */
  readonly brokers: readonly string[];
}

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** The options, checked. */
export interface Access extends Omit<ClusterOptions, "brokers"> {
  readonly seeds: readonly Address[];
}

export function addressText({ host, port }: Address): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}

function parseAddress(text: unknown): Address | undefined {
  const [, name, ipv6, digits] = /^(?:([\w.-]+)|\[(.+)\]):(\d{1,5})$/.exec(String(text)) ?? [];
  const port = Number(digits);
  return (name || isIPv6(ipv6 ?? "")) && port < 2 ** 16 ? { host: name ?? ipv6, port } : undefined;
}

export function checkAccess({ brokers, tls, sasl }: ClusterOptions): Access {
  const seeds = Array.isArray(brokers) ? brokers.map(parseAddress) : [];
  if (seeds.length > 0 && seeds.every((seed) => seed !== undefined)) return { seeds, tls, sasl };
  // The value is not quoted, as it may be a URL with a password in it.
  const forms = "host:port, or [address]:port for IPv6, with no scheme or password";
  throw new InputError(phrase`${setting("brokers")} must list at least one address, each as ${forms}.`, {
    code: "invalid-value",
  });
}
