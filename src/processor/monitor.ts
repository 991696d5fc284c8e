import type { Label } from "../core/labels.js";
import type { Row } from "../core/row.js";
import type { Verdict } from "./event.js";

export interface Monitor {
  answered(row: Row, features: object, verdict: Verdict, time: number): void;
  learned(verdict: Verdict, y: Label, time: number): void;
}
