/** Lints the Python that drives River and Vowpal Wabbit, annotations included. */
import { spawnSync } from "node:child_process";
import { python } from "./peers.js";

const flags = ["--no-cache", "--line-length", "120", "--select", "E,F,B,ANN"];
process.exitCode = spawnSync(python(), ["-m", "ruff", "check", ...flags, "."], { stdio: "inherit" }).status ?? 1;
