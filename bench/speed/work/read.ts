/** Reads the file that is named into blocks on this one thread, and prints the number of rows. Nothing is learned. */
import { statSync } from "node:fs";
import { openBlocks } from "../../../dist/io/open.js";
import { FileSource } from "../../../dist/node/file-source.js";

const [path, target] = process.argv.slice(2);
const blocks = await openBlocks(new FileSource(path, statSync(path).size), { target });
let rows = 0;
for (let block = await blocks.next(); block !== undefined; block = await blocks.next()) rows += block.count;
console.log(rows);
