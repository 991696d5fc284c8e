import { randomBytes } from "node:crypto";
import { PassThrough, Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { openTable, type Position, type TableOptions } from "online-newton/stream";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/core/errors.js";
import { bytes, chunked, columnFile, endless, read, times } from "./support.js";

const BAD = "id,price,y\na,1,1\nb,12 EUR,0\nc,3\nd,4,0\n";

describe("bad rows", () => {
  test("one stops the run with file, line, column and remedy", async () => {
    const message = /^sales.csv, line 3, column "price": "12 EUR" is not a number. Fix .*, or use --on-error skip.$/;
    await expect(read(BAD, { name: "sales.csv" })).rejects.toThrow(message);
  });

  test("skipped ones are counted, and reach the caller in order with their kept cells", async () => {
    const events: unknown[] = [];
    const onSkip = (_: Error, line: number, kept: readonly string[]) => events.push(["skipped", line, ...kept]);
    const table = await openTable([BAD], { target: "y", keep: ["ID"], onError: "skip", onSkip });
    for await (const batch of table.batches()) while (batch.next()) events.push([batch.row.entries(), ...batch.kept]);
    expect(events).toEqual([
      [[["price", 1]], "a"],
      ["skipped", 3, "b"],
      ["skipped", 4, "c"],
      [[["price", 4]], "d"],
    ]);
    expect(table.skipped.count).toBe(2);
    expect(table.skipped.messages[1]).toMatch(/line 4, column "y": the row has 2 cells and the header has 3/);
  });

  test("only the first few messages are kept", async () => {
    const { table } = await read(`x,y\n1,1\n${"2\n".repeat(50)}`, { onError: "skip" });
    expect([table.skipped.count, table.skipped.messages.length]).toEqual([50, 5]);
  });

  test("a model's refusal follows the same policy, and a fault of the program does not", async () => {
    for await (const batch of (await openTable(["x\n1\n"], { name: "f" })).batches()) {
      if (batch.next())
        expect(() => batch.reject(new InputError("Too big."))).toThrow(/^f, line 2: Too big. onError: "skip"/);
    }
    const table = await openTable(["x\n1\n"], { onError: "skip" });
    for await (const batch of table.batches()) {
      if (!batch.next()) continue;
      batch.reject(new InputError("Too big."));
      expect(() => batch.reject(new TypeError("bug"))).toThrow(TypeError);
    }
    expect(table.skipped.count).toBe(1);
  });

  test.each([
    ["a value past the limit", "a,y\n1e200,1\n1,0\n", {}, /line 2, column "a": 1e\+200 is past the limit of 1e\+100/],
    ["a negative weight", "w,y\n-1,1\n", { weight: "w" }, /line 2, column "w": the weight "-1" is negative/],
    ["a missing weight", '{"w":1,"y":1}\n{"y":1}', { weight: "w" }, /line 2, column "w": the weight is missing/],
    ["a missing key", "k,y\na,1\n,0\n", { by: "k" }, /line 3, column "k": the key is missing/],
    ["text after a closing quote", 'x,y\na,1\n"b"c,0\n', {}, /line 3: text follows a closing quote/],
  ])("%s is one", async (_, text, options, message) => {
    await expect(read(text, options)).rejects.toThrow(message);
  });

  test("messages and notes hold no terminal escapes", async () => {
    const text = "\u001b[31mx,y\n1,1\n2,0\n\u009b2J\u202e,1\n";
    const { table, notes } = await read(text, { name: "\u001b]0;f", onError: "skip" });
    expect(table.skipped.count).toBe(1);
    expect(notes.replaceAll("\n", "") + table.skipped.messages[0]).not.toMatch(/\p{C}/u);
  });
});

describe("an input is refused", () => {
  test.each([
    [
      "a mistyped target, listing the columns",
      "a,b,label\n1,2,3\n",
      {},
      /--target "y" is not a column.*"a", "b", "label"/,
    ],
    ["a target that is only a value", "a,b\nx,y\nz,w\n", {}, /--target "y" is not a column.*"a", "b"/],
    ["a mistyped --drop", "x,y\n1,1\n", { drop: ["z"] }, /--drop "z" is not a column/],
    ["a mistyped --keep", "x,y\n1,1\n", { keep: ["z"] }, /--keep "z" is not a column/],
    ["no text", " \n\n", {}, /the input is empty/],
    ["no rows", "x,y\n", {}, /the input has no rows/],
    [
      "a header past the limit",
      `${times(100_001, (i) => `c${i}`)}\n`,
      {},
      /100,001 columns, past the limit of 100,000/,
    ],
    [
      "a quote open at the end",
      'x,y\na,1\n"b,0\nc,1\n',
      { onError: "skip" },
      /line 3: a quote opens here and never closes/,
    ],
    ["a quote that the next cell's closes", 'x,y\n"a,1\n"b",0\n"c,1\n', {}, /line 2: a quote opens here/],
    ["gzip that is cut short", [gzipSync(columnFile(times(50, String))).subarray(0, 60)], {}, /gzip data is damaged/],
    ["an unknown encoding", "x,y\n", { encoding: "klingon" }, /encoding "klingon" is unknown/],
    ["a long delimiter", "x,y\n", { delimiter: "::" }, /--delimiter must be/],
    ["an unknown task", "x,y\n", { task: "ranking" }, /--task must be one of "binary"/],
    ["a misspelt option", "x,y\n", { traget: "y" }, /no option "traget"/],
  ])("for %s", async (_, input, options, message) => {
    await expect(read(input, options as TableOptions)).rejects.toThrow(message);
  });

  test.each([
    ["a header", "", "x".repeat(50_000), /line 1: the line is longer than 4,000,000 characters/],
    ["a line", "x,y\n1,1\n", "7".repeat(50_000), /line 3: the line is longer than 4,000,000 characters/],
    ["a quote", 'x,y\n1,1\n"', "1,1\n".repeat(1000), /line 3: a quote .* within 5,000 lines/],
    ["a quote over long lines", 'x,y\n1,1\n2,0\n1,1\n"', `${"x".repeat(50_000)}\n`, /line 5: a quote .* never closes/],
  ])("for %s that never ends, after a bounded read", async (_, start, chunk, message) => {
    const source = endless(start, chunk);
    await expect(read(source, { onError: "skip" })).rejects.toThrow(message);
    expect(source.taken).toBeLessThan(5_000_000);
  });
});

describe("streams", () => {
  test("Node streams, web streams and iterables give the same examples", async () => {
    const text = "x,w,y\n1,2,yes\n2,1,\n3,0.5,no\n";
    for (const source of [Readable.from([Buffer.from(text)]), new Blob([gzipSync(text)]).stream(), [...text]]) {
      const table = await openTable(source, { target: "y", weight: "w" });
      const examples = [];
      for await (const example of table) examples.push(example);
      expect(examples).toEqual([
        [{ x: 1 }, true, 2],
        [{ x: 3 }, false, 0.5],
      ]);
      expect(table.unlabelled).toBe(1);
    }
  });

  test("a key is text, whatever it looks like", async () => {
    expect((await read("k,y\n007,1\nNA,0\n", { by: "k" })).rows).toEqual([{ k: "007" }, { k: "NA" }]);
  });

  test("a source's own error passes through", async () => {
    async function* failing() {
      yield gzipSync("x,y\n1,1\n").subarray(0, 12);
      throw new Error("disk gone");
    }
    await expect(read(failing())).rejects.toThrow("disk gone");
  });

  test("a slow reader holds back the source, through gzip too", async () => {
    const member = gzipSync(times(1500, (i) => `${randomBytes(16).toString("hex")},${i % 2}\n`).join(""));
    let members = 0;
    function* source() {
      yield gzipSync("x,y\n");
      for (; members < 1000; members++) yield member;
    }
    const table = await openTable(source(), { target: "y" });
    await new Promise((resolve) => setTimeout(resolve, 200));
    table.close();
    expect(members).toBeLessThan(10);
  });

  test("leaving a loop, or failing to open, releases the source", async () => {
    const stream = Readable.from(endless("x,y\n", "1,1\n2,0\n".repeat(100)));
    for await (const _ of await openTable(stream, { target: "y" })) break;
    expect(stream.destroyed).toBe(true);
    let cancelled = false;
    const cancel = () => {
      cancelled = true;
    };
    const web = new ReadableStream({ pull: (controller) => controller.enqueue("a,b\n"), cancel });
    await expect(openTable(web, { target: "y" })).rejects.toThrow(InputError);
    expect(cancelled).toBe(true);
  });

  test.each([
    ["CSV", "x,y\n", (x: number) => `${x},${x % 2}\r`],
    ["JSON Lines", "", (x: number) => `{"x":${x},"y":${x % 2}}\n`],
  ])("a live pipe of %s gives each row before the next is written", async (_, header, line) => {
    const saved = (await read(header + line(0) + line(1))).schema;
    for (const schema of [undefined, saved]) {
      const pipe = new PassThrough();
      pipe.write(header + line(0));
      const seen = [];
      for await (const [x] of await openTable(pipe, { target: "y", live: true, schema })) {
        seen.push(x.x);
        if (seen.length < 4) pipe.write(line(seen.length));
        else pipe.end();
      }
      expect(seen).toEqual([0, 1, 2, 3]);
    }
  });

  test("with a schema, a live table opens on its header alone, and closing it ends a waiting read", async () => {
    const pipe = new PassThrough();
    pipe.write("x\n");
    const table = await openTable(pipe, { live: true, schema: (await read("x,y\n1,1\n")).schema });
    const waiting = table[Symbol.asyncIterator]().next();
    setImmediate(() => table.close());
    expect(await waiting).toEqual({ done: true, value: undefined });
  });
});

describe("resuming", () => {
  const TEXT = 'x,y\n"a\nb",1\n\nc,0\nbad\nd,1\ne,0\n';
  const OPTIONS = { target: "y", onError: "skip" } as const;

  async function positions(source: Iterable<Uint8Array>): Promise<Position[]> {
    const table = await openTable(source, { ...OPTIONS, track: true });
    const found = [table.position];
    for await (const _ of table) found.push(table.position);
    return found;
  }

  test("goes on after any row, whatever the chunks, and reaches the same position", async () => {
    const found = await positions([bytes(TEXT)]);
    expect(await positions(chunked(gzipSync(TEXT), [1]))).toEqual(found);
    const { rows, schema } = await read(TEXT, OPTIONS);
    for (const [done, resume] of found.entries()) {
      const rest = await read(chunked(bytes(TEXT), [3]), { ...OPTIONS, schema, resume });
      expect(rest.rows).toEqual(rows.slice(done));
      expect(rest.table.position).toEqual(found.at(-1));
    }
  });

  // Recorded by the release that wrote format 1, after the second good row.
  test.each([
    [
      "CSV",
      '\uFEFFTitle\r\nx,w,y\r\nkg,,m\r\n 1,"é\r\n😀",1.5\r\n\r\n,,\r\nbad\r\n2,b,2.5\r\n3,c,3.5\r\n4,d,4.5',
      3,
      "f4fab93957c45860",
      [3.5, 4.5],
    ],
    ["CSV with a comment", "x,y\n1,1.5\n# note\n2,2.5\n3,3.5\n4,4.5\n", 3, "da8330c4eb144123", [3.5, 4.5]],
    [
      "JSON Lines",
      '{"x":1,"y":1.5}\n\n{"x":"é","y":2.5}\n{"x":2,"y":2.5}\r\n{"x":3,"y":3.5}\n',
      3,
      "73bb2ae09103263a",
      [3.5],
    ],
    ["LIBSVM", "# c\n1.5 1:1\n2.5 1:2 # é\n\n1.5 2:1\n3.5 1:3\n", 2, "ef38773630027847", [1.5, 3.5]],
  ])(
    "goes on in %s from a position of format 1, and again from where that ends",
    async (_, text, records, digest, rest) => {
      const { table, labels } = await read(text, { onError: "skip", resume: { records, digest } });
      expect(labels).toEqual(rest);
      expect((await read(text, { onError: "skip", resume: table.position })).labels).toEqual([]);
    },
  );

  test("takes an input that has grown, and refuses one that differs or is shorter", async () => {
    const options = { ...OPTIONS, resume: (await positions([bytes(TEXT)])).at(-1) };
    expect((await read(`${TEXT}f,1\n`, options)).rows).toEqual([{ x: "f" }]);
    await expect(read(TEXT.replace("c,0", "c,1"), options)).rejects.toThrow(/differs in the 5 rows already read/);
    await expect(read(TEXT.replace("x,y", "z,y"), options)).rejects.toThrow(/not the input of the run to resume/);
    await expect(read(TEXT.slice(0, -4), options)).rejects.toThrow(/ends after 4 of the 5 rows/);
  });
});

test.each([
  ["abc,1", 'Fix the cell, declare it with missing: ["abc"], or use categorical: ["x"].'],
  ['"a, b"', 'Fix the row that starts "a, b".'],
])("the remedies for the skipped row %s are alternatives", async (line, remedies) => {
  const { table } = await read(`x,y\n1,0\n2,1\n${line}\n`, { onError: "skip" });
  expect(table.skipped.messages[0].slice(-remedies.length)).toBe(remedies);
});
