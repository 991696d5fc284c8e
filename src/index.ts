export { InputError } from "./core/errors.js";
export { activeKernel } from "./kernel/block.js";
