import { type Accessors, WIDE_RECORD } from "./accessors.js";
import { MAX_MAGNITUDE } from "./check.js";

let allowed = true;
let serial = 0;

/**
 * Code with one property access for each name. An engine turns each into a plain load, where a loop over the names
 * looks each one up and allocates a box for its number. The names are handed in as values: only positions are
 * ever written into the code.
 */
export function compileAccessors(names: readonly string[], keys: readonly string[]): Accessors | undefined {
  if (!allowed || names.length === 0 || names.length >= WIDE_RECORD) return undefined;
  const each = (line: (i: number) => string): string => names.map((_, i) => line(i)).join("\n");
  const load = (i: number, otherwise: string, at = ""): string => `value = x[name${i}];
    if (typeof value === "number" && Math.abs(value) <= ${MAX_MAGNITUDE}) out[${at}${i}] = value;
    else ${otherwise};`;
  // The serial keeps an engine from sharing what it has learned about other names with the same code.
  const source = `"use strict"; // ${serial++}
    ${each((i) => `const name${i} = names[${i}], key${i} = keys[${i}];`)}
    const hasOwn = Object.prototype.hasOwnProperty;
    return {
      read(x, out) { let value; ${each((i) => load(i, "return false"))} return true; },
      readExactly(x, out, row, at = 0) {
        let count = 0, value;
        for (const key in x) {
          if (!hasOwn.call(x, key)) return false;
          switch (count++) { ${each((i) => `case ${i}: if (key === key${i}) continue; break;`)} }
          return false;
        }
        if (count !== ${keys.length}) return false;
        ${each((i) => load(i, `row.takeAt(at + ${i}, value)`, "at + "))}
        return true;
      },
      write(x, out) { ${each((i) => `x[name${i}] = out[${i}];`)} },
    };`;
  try {
    return new Function("names", "keys", source)(names, keys);
  } catch {
    allowed = false;
    return undefined;
  }
}
