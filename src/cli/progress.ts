import { plural } from "../core/words.js";
import type { Progress } from "../node/reading.js";

/** A run shorter than this shows no bar. */
const QUIET_MS = 500;
const WIDTH = 16;

export interface ProgressBar {
  update(progress: Progress): void;
  stop(): void;
}

/**
 * A bar on standard error, if that is a terminal and is not `shared` with results that are being written.
 * `status` gives the text after the rate, such as the running metric.
 */
export async function progressBar(status: () => string, shared = false): Promise<ProgressBar | undefined> {
  if (!process.stderr.isTTY || shared) return undefined;
  const { SingleBar, Format, Presets } = (await import("cli-progress")).default;
  const start = performance.now();
  let latest: Progress = { rows: 0, share: undefined };
  const bar = new SingleBar(
    {
      barsize: WIDTH,
      clearOnComplete: true,
      // Otherwise it turns off the terminal's line wrapping, and a killed run would leave that off.
      linewrap: true,
      format(options): string {
        const { rows, share } = latest;
        const filled = share !== undefined && `${Format.BarFormat(share, options)} ${Math.floor(100 * share)}%`;
        const rate = Math.round((1000 * rows) / (performance.now() - start));
        return [filled, plural(rows, "row"), `${plural(rate, "row")}/s`, status()].filter(Boolean).join(" | ");
      },
    },
    Presets.shades_classic,
  );
  return {
    update(progress: Progress): void {
      latest = progress;
      if (bar.isActive) bar.update(progress.share ?? 0);
      else if (performance.now() - start > QUIET_MS) bar.start(1, 0);
    },
    stop: (): void => bar.stop(),
  };
}
