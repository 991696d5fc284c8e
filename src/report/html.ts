import type { Results } from "../race/results.js";
import { SCRIPT, SCRIPT_HASH, STYLE } from "./page.generated.js";
import { verdict } from "./wording.js";

/** The page can run its own script and nothing else, and can fetch nothing. */
const POLICY = `default-src 'none'; script-src '${SCRIPT_HASH}'; style-src 'unsafe-inline'; img-src data:`;

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** One self-contained HTML page that opens offline, with the tables and charts of a `Race` or a `Recorder`. */
export function renderReport(results: Results, title = "Report"): string {
  // Without "<", no text can end the script element or open a comment in it.
  const data = JSON.stringify(results).replaceAll("<", "\\u003c");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${escaped(title)} · online-newton</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
</head>
<body>
<header><p class="brand">online-newton</p><h1>${escaped(title)}</h1></header>
<main><noscript>${escaped(verdict(results))} The tables and charts need JavaScript.</noscript></main>
<script type="application/json" id="data">${data}</script>
<script>${SCRIPT}</script>
</body>
</html>
`;
}
