#!/usr/bin/env node
import { prepareReader } from "../node/reader-pool.js";

// A thread takes as long to start as the flags take to be read, so it starts first if the file is in its usual place.
const [command, file] = process.argv.slice(2).filter((word) => !word.startsWith("-"));
if (command === "learn" && file !== undefined) prepareReader(file);
await (await import("./program.js")).run();
