import { isIP } from "node:net";
import type { Base, BaseOptions, ConnectionOptions } from "@platformatic/kafka";
import { InputError } from "../core/errors.js";

/** How to reach a cluster. `tls` is Node's TLS options, and both it and `sasl` go to the client as they are. */
export interface ClusterOptions extends Pick<ConnectionOptions, "tls" | "sasl"> {
  /** Each as host:port. */
  readonly brokers: readonly string[];
}

const ADDRESS = /^[\w.-]+:\d{1,5}$/;

export function clientOptions({ brokers, tls, sasl }: ClusterOptions): BaseOptions {
  if (!Array.isArray(brokers) || brokers.length === 0 || !brokers.every((broker) => ADDRESS.test(broker))) {
    // The value is not quoted, as it may be a URL with a password in it.
    throw new InputError("brokers must list at least one address, each as host:port with no scheme or password.");
  }
  return {
    clientId: "online-newton",
    bootstrapBrokers: [...brokers],
    tls,
    // Hosted clusters route by server name, which may not be an IP address.
    tlsServerName: tls?.servername ?? !isIP(brokers[0].split(":")[0]),
    sasl,
    connectTimeout: 10_000,
    // Quick at first, because a broker asks for a retry while it finishes the previous transaction.
    retries: 10,
    retryDelay: (_client, _operation, attempt) => Math.min(2 ** (attempt + 1), 500),
  };
}

/** The client listens for a connection's first error only, and a second would end the process. */
export function guarded<Client extends Base>(client: Client): Client {
  client.connections.on("connecting", ({ connection }) => connection.on("error", () => {}));
  return client;
}

/** Drops a client's connections without waiting for a broker that may never answer. */
export function disconnect(client: Base): void {
  for (const [, connection] of client.connections) connection.socket?.destroy();
  client.connections.close(() => {});
}
