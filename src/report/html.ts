import type { Results } from "../race/results.js";
import { CODE } from "./page.generated.js";
import { renderPage } from "./shell.js";
import { verdict } from "./wording.js";

/** One self-contained HTML page that opens offline, with the tables and charts of a `Race` or a `Recorder`. */
export function renderReport(results: Results, title = "Report"): string {
  return renderPage({ ...CODE, title, data: results, fallback: verdict(results) });
}
