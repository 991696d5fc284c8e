import { isIP } from "node:net";
import {
  type API,
  AuthenticationError,
  apiVersionsV3,
  Connection,
  protocolAPIsById,
  ResponseError,
  type SASLOptions,
} from "@platformatic/kafka";
import { causes, isAnswer, KafkaError, translate } from "./failures.js";
import { type Access, type Address, addressText } from "./options.js";
import { OLDEST_KAFKA, REQUESTS } from "./requests.js";

const CLIENT_ID = "online-newton";
const CONNECT_MS = 10_000;
export const REQUEST_MS = 30_000;

type Version = Pick<API<[], unknown>, "key" | "version">;

/** A broker refuses a token with a message, and accepts it with none (RFC 7628). The client takes both for a login. */
const checkTokenAnswer: SASLOptions["authBytesValidator"] = (bytes, done) => {
  done(bytes.length > 0 ? new AuthenticationError(`The broker refused the token: ${bytes}`) : null, bytes);
};

/** One connection to one broker. Any failure but a broker's answer closes it for good. */
export class Link {
  private readonly name: string;
  private readonly connection: Connection;
  private versions: readonly apiVersionsV3.ApiVersionsResponseApi[] = [];
  private failure: KafkaError | undefined = undefined;

  constructor(
    private readonly address: Address,
    { tls, sasl }: Access,
    requestTimeout: number,
  ) {
    this.name = addressText(address);
    this.connection = new Connection(CLIENT_ID, {
      tls,
      // Hosted clusters route by server name, which may not be an IP address.
      tlsServerName: tls?.servername ?? !isIP(address.host),
      sasl: sasl?.mechanism === "OAUTHBEARER" ? { authBytesValidator: checkTokenAnswer, ...sasl } : sasl,
      connectTimeout: CONNECT_MS,
      requestTimeout,
    });
    this.connection.on("error", (error) => this.fail(error));
    this.connection.on("close", () => this.close("The connection was closed."));
  }

  get closed(): boolean {
    return this.failure !== undefined;
  }

  /** Connects, logs in and checks the broker's versions. It would only hang up on a request that it does not know. */
  async open(): Promise<this> {
    try {
      await this.connection.connect(this.address.host, this.address.port);
      this.versions = (await this.send(apiVersionsV3.api, CLIENT_ID, "1")).apiKeys;
    } catch (error) {
      throw this.fail(isAnswer(error, "UNSUPPORTED_VERSION") ? this.unsupported(apiVersionsV3.api) : error);
    }
    const lacking = Object.values(REQUESTS).find((api) => !this.takes(api));
    if (lacking) throw this.fail(this.unsupported(lacking));
    return this;
  }

  takes({ key, version }: Version): boolean {
    return this.versions.some((api) => api.apiKey === key && api.minVersion <= version && version <= api.maxVersion);
  }

  send<Args extends unknown[], Response>(api: API<Args, Response>, ...args: Args): Promise<Response> {
    return this.sendAllowing([], api, ...args);
  }

  /** The same, but a response whose only errors are among `answers` is given, for the caller to read. */
  async sendAllowing<Args extends unknown[], Response>(
    answers: readonly string[],
    api: API<Args, Response>,
    ...args: Args
  ): Promise<Response> {
    try {
      if (this.failure) throw this.failure;
      // 1.x sends requests in the middle of renewing its login, which the broker refuses.
      if (!this.connection.isConnected()) await this.connection.ready();
      return await api.async(this.connection, ...args);
    } catch (error) {
      if (!(error instanceof ResponseError)) throw this.fail(error);
      if (causes(error).every(({ apiId }) => !apiId || answers.includes(apiId))) return error.response;
      throw translate(error, this.name);
    }
  }

  /** Fails the requests that wait, and does not itself wait for a broker that may never answer. */
  close(reason = "The connection is no longer needed."): void {
    this.fail(new Error(reason));
  }

  private fail(error: unknown): KafkaError {
    if (this.failure) return this.failure;
    this.failure = translate(error, this.name);
    this.connection.close(() => {});
    this.connection.socket?.destroy();
    return this.failure;
  }

  private unsupported({ key, version }: Version): KafkaError {
    const tooNew = this.versions.some((api) => api.apiKey === key && api.minVersion > version);
    const remedy = tooNew ? "Upgrade online-newton." : `online-newton needs Kafka ${OLDEST_KAFKA} or later.`;
    return new KafkaError(`Kafka at ${this.name} does not take ${protocolAPIsById[key]} v${version}. ${remedy}`, {
      code: "kafka-unsupported",
    });
  }
}

/** A connection to each broker, made when it is first needed and again after it has failed. */
export class Links {
  private readonly links: Map<string, { link: Link; opened: Promise<Link> }> = new Map();
  private ended = false;

  constructor(
    private readonly access: Access,
    private readonly requestTimeout: number = REQUEST_MS,
  ) {}

  async to(address: Address): Promise<Link> {
    if (this.ended) throw new KafkaError("The connections to Kafka were closed.");
    const known = this.links.get(addressText(address));
    if (known && !known.link.closed) return known.opened;
    const link = new Link(address, this.access, this.requestTimeout);
    const opened = link.open();
    this.links.set(addressText(address), { link, opened });
    return opened;
  }

  drop(address: Address, reason: string): void {
    this.links.get(addressText(address))?.link.close(reason);
  }

  close(): void {
    this.ended = true;
    for (const { link } of this.links.values()) link.close();
  }
}
