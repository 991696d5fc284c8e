import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const requirements: string = fileURLToPath(new URL("requirements.txt", import.meta.url));
const environment: string = fileURLToPath(new URL("../node_modules/.cache/peers", import.meta.url));

/** The path of a Python that has River, Vowpal Wabbit and the rest of requirements.txt, installed on first use. */
export function python(): string {
  const interpreter = join(environment, "bin", "python");
  const stamp = join(environment, "installed.txt");
  const wanted = readFileSync(requirements, "utf8");
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
    execFileSync("python3", ["-m", "venv", environment], { stdio: ["ignore", 2, 2] });
    execFileSync(interpreter, ["-m", "pip", "install", "--quiet", "-r", requirements], { stdio: ["ignore", 2, 2] });
    writeFileSync(stamp, wanted);
  }
  return interpreter;
}
