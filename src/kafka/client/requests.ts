/**
 * Every request that a worker sends, in the one version that it sends.
 *
 * This folder uses the client's `Connection` and its requests, and not its `Producer`, `Consumer` or `Admin`:
 *
 * - They ask for the newest AddPartitionsToTxn, which from version 4 takes the rights of a broker.
 * - They fail on a topic's metadata if any of its partitions is offline.
 * - In 1.x they keep a coordinator's ID for good, and throw inside a socket's callback once that broker is gone.
 * - In 1.x they ask only the first broker that accepts a connection, which a paused broker still does.
 *
 * test/kafka/flaws.ts tries each of these, and each workaround in this folder, on both majors.
 */
import * as client from "@platformatic/kafka";
import { fetchApi } from "./snappy.js";

export const OLDEST_KAFKA = "3.0";

/** What a broker must take. */
export const REQUESTS = {
  metadata: client.metadataV10.api,
  findCoordinator: client.findCoordinatorV4.api,
  createTopics: client.createTopicsV7.api,
  describeConfigs: client.describeConfigsV4.api,
  fetchByName: fetchApi(client.fetchV12),
  listOffsets: client.listOffsetsV6.api,
  offsetFetch: client.offsetFetchV8.api,
  joinGroup: client.joinGroupV7.api,
  syncGroup: client.syncGroupV5.api,
  heartbeat: client.heartbeatV4.api,
  leaveGroup: client.leaveGroupV4.api,
  initProducerId: client.initProducerIdV4.api,
  addPartitionsToTxn: client.addPartitionsToTxnV3.api,
  addOffsetsToTxn: client.addOffsetsToTxnV3.api,
  txnOffsetCommit: client.txnOffsetCommitV3.api,
  endTxn: client.endTxnV3.api,
  produce: client.produceV9.api,
} as const;

/** From Kafka 3.1 a fetch names its topic by ID, and so cannot read one that was made anew under the same name. */
export const FETCH_BY_ID = fetchApi(client.fetchV13);
