/** How a value came, which no longer shows once the effects of the columns known ahead have been taken out of it. */
export interface Arrival {
  readonly isZero: boolean;
  /** How much of it the effects explained only after they had learned from it. A forecast errs by that too. */
  readonly hindsight: number;
  /** What the effects were forecast to multiply it by, and so its error. */
  readonly slope: number;
}
