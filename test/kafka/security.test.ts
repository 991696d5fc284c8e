import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { AclOperations, AclPermissionTypes, ResourcePatternTypes, ResourceTypes } from "@platformatic/kafka";
import { afterAll, describe, expect, onTestFailed, onTestFinished, test } from "vitest";
import { until } from "../../bench/kafka/application.js";
import { freePorts } from "../../bench/kafka/broker.js";
import { Command } from "../../bench/kafka/command.js";
import { MAJORS, program, runScript } from "./clients.js";
import { application, broker, flagsFor, lesson, texts, useBroker } from "./one-broker.js";

/** The account with a password may do only what a test grants it. The one with a token may do all. */
const ACCOUNT = { username: "learner", password: "correct-horse-battery" };
const LOGIN = { KAFKA_USERNAME: ACCOUNT.username, KAFKA_PASSWORD: ACCOUNT.password };
const HAS_IPV6 = Object.values(networkInterfaces()).some((all) => all.some(({ address }) => address === "::1"));

const folder = mkdtempSync(join(tmpdir(), "online-newton-tls-"));
const certificate = join(folder, "broker.pem");
let secure: string;
let ipv6: string;

useBroker(async () => {
  const keystore = join(folder, "broker.p12");
  const store = ["-keystore", keystore, "-storepass", "keystore", "-alias", "broker"];
  const identity = ["-keyalg", "EC", "-dname", "CN=broker", "-ext", "san=ip:127.0.0.1"];
  execFileSync("keytool", ["-genkeypair", ...store, ...identity], { stdio: "pipe" });
  execFileSync("keytool", ["-exportcert", "-rfc", ...store, "-file", certificate], { stdio: "pipe" });
  const ports = await freePorts(2);
  [secure, ipv6] = [`127.0.0.1:${ports[0]}`, `[::1]:${ports[1]}`];
  const login = (mechanism, module, settings = "") => ({
    [`listener.name.sasl_ssl.${mechanism}.sasl.jaas.config`]: `org.apache.kafka.common.security.${module} required ${settings};`,
  });
  return {
    listeners: [`SASL_SSL://${secure}`, ...(HAS_IPV6 ? [`SIX://${ipv6}`] : [])],
    format: ["--add-scram", `SCRAM-SHA-512=[name=${ACCOUNT.username},password=${ACCOUNT.password}]`],
    properties: {
      "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SIX:PLAINTEXT",
      "ssl.keystore.location": keystore,
      "ssl.keystore.type": "PKCS12",
      "ssl.keystore.password": "keystore",
      "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512,OAUTHBEARER",
      ...login("scram-sha-512", "scram.ScramLoginModule"),
      ...login("plain", "plain.PlainLoginModule", `user_${ACCOUNT.username}="${ACCOUNT.password}"`),
      ...login("oauthbearer", "oauthbearer.OAuthBearerLoginModule", 'unsecuredLoginStringClaim_sub="broker"'),
      // With any limit here, a login also ends when its token does.
      "connections.max.reauth.ms": 3_600_000,
      "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
      "super.users": "User:ANONYMOUS;User:bearer",
    },
  };
});

afterAll(() => rmSync(folder, { recursive: true }));

const secureFlags = (group, sasl = "plain") => ({ ...flagsFor(group), brokers: secure, "tls-ca": certificate, sasl });
const security = (sasl) => ({ address: secure, tls: { ca: readFileSync(certificate, "utf8") }, sasl });

/** An unsigned token, which Kafka's own validator for tests takes. */
function token(seconds) {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  return `${part({ alg: "none" })}.${part({ sub: "bearer", exp: Date.now() / 1000 + seconds })}.`;
}

function grant(resourceType, resourceName, operation, resourcePatternType = ResourcePatternTypes.LITERAL) {
  const who = { principal: `User:${ACCOUNT.username}`, host: "*", permissionType: AclPermissionTypes.ALLOW };
  return { resourceType, resourceName, operation, resourcePatternType, ...who };
}

/** A broker hears of a right a moment after the controller has granted it. */
async function allow(...creations) {
  await application.admin.createAcls({ creations });
  for (const filter of creations) {
    await until("the broker knows the right", async () => (await application.admin.describeAcls({ filter })).length);
  }
}

describe.each(MAJORS)("on %i.x of the client", (major) => {
  test("a worker logs in with SASL over TLS, needs only the documented rights, and prints no secret", async () => {
    const group = `secure${major}`;
    await application.create(`${group}-in`);
    await application.send(`${group}-in`, [lesson("a")]);
    const { READ, WRITE, CREATE, DESCRIBE_CONFIGS } = AclOperations;
    const { TOPIC, GROUP, TRANSACTIONAL_ID } = ResourceTypes;
    const reading = [
      grant(TOPIC, `${group}-in`, READ),
      grant(TOPIC, `${group}-state`, READ),
      grant(GROUP, group, READ),
    ];
    const writing = ["out", "state", "dead-letter"].flatMap((topic) =>
      [WRITE, CREATE, DESCRIBE_CONFIGS].map((operation) => grant(TOPIC, `${group}-${topic}`, operation)),
    );
    await allow(...reading, ...writing);
    const denied = new Command(secureFlags(group), LOGIN, program(major));
    expect(await denied.exited).toBe(1);
    expect(denied.output).toContain("TRANSACTIONAL_ID_AUTHORIZATION_FAILED");

    const transacting = grant(TRANSACTIONAL_ID, `${group}-state`, WRITE, ResourcePatternTypes.PREFIXED);
    await allow(transacting);
    const command = new Command(secureFlags(group, "scram-sha-512"), LOGIN, program(major));
    await application.caughtUp(group, `${group}-in`);
    expect(await command.signal("SIGTERM").exited).toBe(0);
    expect(await texts(`${group}-out`, "key")).toEqual(["a"]);
    expect(denied.output + command.output).not.toContain(ACCOUNT.password);

    const account = security({ mechanism: "PLAIN", ...ACCOUNT });
    const flaws = await runScript(major, "flaws.ts", {
      needsABrokersRights: { ...account, topic: `${group}-out`, transactionalId: `${group}-state-flaws` },
      takesARefusedTokenForALogin: security({ mechanism: "OAUTHBEARER", token: token(-60) }),
      sendsWhileRenewingALogin: { ...account, topic: `${group}-in` },
      asksOnlyTheFirstBroker: broker.address,
    });
    expect(flaws).toEqual({
      needsABrokersRights: true,
      takesARefusedTokenForALogin: true,
      sendsWhileRenewingALogin: major === 1,
      asksOnlyTheFirstBroker: major === 1,
    });
  });

  test("a worker outlives its token while the file is renewed, and waits while it is not", async () => {
    const group = `token${major}`;
    const file = join(folder, group);
    const lifetime = 5;
    const renew = () => {
      writeFileSync(`${file}.new`, `${token(lifetime)}\n`);
      renameSync(`${file}.new`, file);
    };
    await application.create(`${group}-in`);
    renew();
    const renewal = setInterval(() => renewing && renew(), 200);
    onTestFinished(() => clearInterval(renewal));
    let renewing = true;
    const command = new Command({ ...secureFlags(group, "oauthbearer"), "token-file": file }, {}, program(major));
    onTestFailed(() => console.error(command.output));
    const learns = async () => {
      await application.send(`${group}-in`, [lesson("a")]);
      await application.caughtUp(group, `${group}-in`);
    };
    await learns();
    const expiry = Date.now() + 1000 * lifetime;
    await until("every token that it has used has expired", () => Date.now() > expiry);
    await learns();
    renewing = false;
    await until("its token is refused", () => /refused the token.*Trying again/.test(command.output));
    renewing = true;
    await learns();
    expect(await command.signal("SIGTERM").exited).toBe(0);
    expect(await texts(`${group}-out`)).toHaveLength(3);
    expect(command.output).not.toContain(token(0).split(".")[0]);
  });

  test.skipIf(!HAS_IPV6)("a worker reaches a broker by its IPv6 address", async () => {
    const group = `six${major}`;
    await application.create(`${group}-in`);
    await application.send(`${group}-in`, [lesson("a")]);
    new Command({ ...flagsFor(group), brokers: ipv6 }, {}, program(major));
    await application.caughtUp(group, `${group}-in`);
    expect(await texts(`${group}-out`, "key")).toEqual(["a"]);
  });

  test("a refused password or token ends the command, which names the cause and prints no secret", async () => {
    const expired = token(-60);
    const commands = [
      new Command(secureFlags("refused"), { ...LOGIN, KAFKA_PASSWORD: `${ACCOUNT.password}-wrong` }, program(major)),
      new Command(secureFlags("refused", "oauthbearer"), { KAFKA_TOKEN: expired }, program(major)),
    ];
    expect(await Promise.all(commands.map(({ exited }) => exited))).toEqual([1, 1]);
    expect(commands[0].output).toContain("SASL authentication failed");
    expect(commands[0].output).not.toContain(ACCOUNT.password);
    expect(commands[1].output).toMatch(/refused the token: .*invalid_token/);
    expect(commands[1].output).not.toContain(expired);
  });
});

test.each([
  ["no password", () => ({}), { KAFKA_PASSWORD: "" }, /environment variable KAFKA_PASSWORD/],
  ["no login", () => ({ sasl: undefined }), {}, /whether they ask for --tls or --sasl/],
  ["an untrusted certificate", () => ({ "tls-ca": undefined, tls: true }), {}, /self-signed certificate/],
  [
    "a token file that is not there",
    () => ({ sasl: "oauthbearer", "token-file": join(folder, "absent") }),
    {},
    /ENOENT/,
  ],
  ["a token file for a password", () => ({ "token-file": certificate }), {}, /needs --sasl oauthbearer/],
  [
    "a password in the address",
    () => ({ brokers: `learner:${ACCOUNT.password}@${secure}` }),
    {},
    /--brokers must list/,
  ],
])("given %s, the command names the cause and prints no secret", async (_name, flags, environment, message) => {
  const command = new Command({ ...secureFlags("refused"), ...flags() }, { ...LOGIN, ...environment });
  expect(await command.exited).toBe(1);
  expect(command.output).toMatch(message);
  expect(command.output).not.toContain(ACCOUNT.password);
});
