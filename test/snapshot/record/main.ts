// Writes a saved file of each kind and some folders of a service, with what they predict, for the two samples.test.ts.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { writeFolders } from "../../serve/samples/record.js";
import { makeSamples } from "./make.js";
import { writeSamples } from "./write.js";

const { values } = parseArgs({ options: { force: { type: "boolean" } } });
const root: string = fileURLToPath(new URL("../../..", import.meta.url));
const { written, kept } = writeSamples(root, await makeSamples(), values.force === true);
const folders: string[] = await writeFolders(values.force === true);
console.log(`Wrote ${written.length} samples and ${folders.length} folders.`);
if (kept.length > 0) console.log(`Kept ${kept.length}. Only if no release holds them: npm run samples -- --force`);
