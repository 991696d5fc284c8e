// Records the pinned River's results into the folder given, by default the one that test/river reads.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { python } from "./peers.js";

const script: string = fileURLToPath(new URL("record-river.py", import.meta.url));
const folder: string = process.argv[2] ?? fileURLToPath(new URL("../test/river/recorded", import.meta.url));

execFileSync(python(), [script, folder], { stdio: "inherit" });
