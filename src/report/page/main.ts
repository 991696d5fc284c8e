/** The report's script. The build bundles it, with uPlot, into page.generated.ts. */
import { ResultsView } from "./view.js";

const data = document.getElementById("data") as HTMLElement;
new ResultsView(document.querySelector("main") as HTMLElement).show(JSON.parse(data.textContent));
