// Writes a saved file of each kind, and what it predicts, for test/snapshot/samples.test.ts.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { makeSamples } from "./make.js";
import { writeSamples } from "./write.js";

const { values } = parseArgs({ options: { force: { type: "boolean" } } });
const root: string = fileURLToPath(new URL("../../..", import.meta.url));
const { written, kept } = writeSamples(root, await makeSamples(), values.force === true);
console.log(`Wrote ${written.length} samples.`);
if (kept.length > 0) console.log(`Kept ${kept.length}. Only if no release holds them: npm run samples -- --force`);
