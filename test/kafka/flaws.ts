/**
 * The client's flaws that src/kafka/client works around, each tried on the client alone. The tests say which major has
 * which, so they fail when a new client mends one, and its workaround can go. It reads { name: argument } as JSON.
 */
import { once } from "node:events";
import { createServer } from "node:net";
import { json } from "node:stream/consumers";
import * as client from "@platformatic/kafka";
import { FRAMED_SNAPPY } from "./snappy-sample.js";

const options = (...bootstrapBrokers) => ({ clientId: "flaws", bootstrapBrokers, retries: 3, retryDelay: 10 });
const split = (address) => client.parseBroker(address);

async function failure(attempt) {
  try {
    await attempt();
  } catch (error) {
    return error;
  }
}

async function connect(address, settings) {
  const connection = new client.Connection("flaws", settings).on("error", () => {});
  await connection.connect(split(address).host, split(address).port);
  return connection;
}

const FLAWS = {
  /** snappy.ts */
  async cannotReadJavasSnappy() {
    return !!(await failure(() => client.compressionsAlgorithms.snappy.decompressSync(FRAMED_SNAPPY.bytes)));
  },

  /** requests.ts. Its clients pass on what the metadata has under a coordinator's ID, which is then nothing. */
  async throwsOnADepartedBroker() {
    return (await failure(() => new client.ConnectionPool("flaws").get(undefined))) instanceof TypeError;
  },

  /** requests.ts */
  async asksOnlyTheFirstBroker(address) {
    const silent = createServer().listen(0, "127.0.0.1");
    await once(silent, "listening");
    const admin = new client.Admin({ ...options(`127.0.0.1:${silent.address().port}`, address), requestTimeout: 3000 });
    return !!(await failure(() => admin.listApis()));
  },

  /** requests.ts */
  async failsOnAnOfflinePartition({ address, topic }) {
    const error = await failure(() => new client.Admin(options(address)).metadata({ topics: [topic] }));
    return !!error?.findBy("apiId", "LEADER_NOT_AVAILABLE");
  },

  /** requests.ts */
  async needsABrokersRights({ address, topic, transactionalId, ...security }) {
    const settings = { ...options(address), ...security, idempotent: true, transactionalId, retries: 100 };
    const transaction = await new client.Producer(settings).beginTransaction({ producerId: -1n, producerEpoch: -1 });
    const error = await failure(() => transaction.send({ messages: [{ topic, value: Buffer.of() }] }));
    return !!error?.findBy("apiId", "CLUSTER_AUTHORIZATION_FAILED");
  },

  /** link.ts */
  async takesARefusedTokenForALogin({ address, ...security }) {
    return !(await failure(() => connect(address, security)));
  },

  /** link.ts */
  async sendsWhileRenewingALogin({ address, topic, ...security }) {
    const connection = await connect(address, security);
    connection.reauthenticate();
    return !!(await failure(() => client.metadataV10.api.async(connection, [topic], false, false)));
  },

  /** failures.ts */
  async takesSilenceForARefusedLogin() {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const sasl = { mechanism: "PLAIN", username: "a", password: "b" };
    const error = await failure(() => connect(`127.0.0.1:${server.address().port}`, { sasl, requestTimeout: 100 }));
    return error.cause instanceof client.AuthenticationError;
  },
};

const found = {};
for (const [name, argument] of Object.entries(await json(process.stdin))) found[name] = await FLAWS[name](argument);
process.stdout.write(JSON.stringify(found), () => process.exit());
