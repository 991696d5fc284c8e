import { InputError, type Saveable, save } from "online-newton";
import { expect } from "vitest";

/** `attempt` throws an InputError with that message, and leaves `subject`, if there is one, as it was. */
export function expectRefusal(attempt: () => unknown, message: RegExp | string, subject?: Saveable): void {
  const before = subject && save(subject);
  let thrown: unknown;
  try {
    attempt();
  } catch (error) {
    thrown = error;
  }
  expect(thrown).toBeInstanceOf(InputError);
  expect((thrown as Error).message).toMatch(message);
  expect(subject && save(subject)).toBe(before);
}
