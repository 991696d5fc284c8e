// The names are listed in portable.ts. Browsers' bundles and edge runtimes get that file alone, as they may refuse code
// made at run time and pay for every byte. What this file adds changes only the speed.
import { accelerate } from "./accelerate.js";
import { setAccessorCompiler } from "./core/accessors.js";
import { compileAccessors } from "./core/compile-accessors.js";

export * from "./portable.js";

// A browser's Content Security Policy would report the attempt.
if (typeof process === "object") setAccessorCompiler(compileAccessors);
accelerate();
