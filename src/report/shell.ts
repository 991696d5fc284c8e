/** A bundle that scripts/build-report.ts has inlined in a module. */
export interface PageCode {
  readonly script: string;
  readonly scriptHash: string;
  readonly style: string;
}

interface Page extends PageCode {
  readonly title: string;
  /** What the script finds in the element `#data`, as JSON. */
  readonly data: unknown;
  /** The outcome in a sentence, for a reader without JavaScript. */
  readonly fallback: string;
  /** Whether the page may fetch from the server that sent it. */
  readonly isLive?: boolean;
}

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A self-contained page, which can run its own script and nothing else, and can fetch nothing unless it is live. */
export function renderPage({ title, script, scriptHash, style, data, fallback, isLive }: Page): string {
  const policy = `default-src 'none'; script-src '${scriptHash}'; style-src 'unsafe-inline'; img-src data:${isLive ? "; connect-src 'self'" : ""}`;
  // Without "<", no text can end the script element or open a comment in it.
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${escaped(title)} · online-newton</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<header><p class="brand">online-newton</p><h1>${escaped(title)}</h1></header>
<main><noscript>${escaped(fallback)} The tables and charts need JavaScript.</noscript></main>
<script type="application/json" id="data">${json}</script>
<script>${script}</script>
</body>
</html>
`;
}
