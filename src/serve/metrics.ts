import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Journal } from "./journal.js";
import { totalsOf } from "./status.js";

const PREFIX = "online_newton_";

/** A service's figures for Prometheus. The registry is its own, so a program may run several. */
export class Metrics {
  private readonly registry: Registry = new Registry();
  readonly contentType: string = this.registry.contentType;
  private readonly seconds = new Histogram({
    ...this.about("answer_seconds", "Time from a request's body to its answer, with the commit"),
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5],
  });
  private readonly events = new Counter(this.about("events_total", "Events, by what became of them", ["outcome"]));
  private readonly labels = new Counter(this.about("labels_total", "Late labels, by their status", ["status"]));
  private readonly rows = new Counter(this.about("rows_total", "Rows, by what was done with them", ["step"]));
  private readonly waiting = new Gauge(this.about("waiting_rows", "Rows that wait for their label or their time"));
  private readonly keys = new Gauge(this.about("keys", "Keys that have a model"));
  private readonly writable = new Gauge(this.about("writable", "1 while the folder takes writes"));
  private readonly changed = new Gauge(this.about("changed_columns", "Changes of columns within the last day"));
  private readonly quality = new Gauge(
    this.about("quality", "The loss or mean reward, of the model and of a constant", ["measure", "of", "rows"]),
  );

  constructor(private readonly journal: Journal) {}

  answered(milliseconds: number): void {
    this.seconds.observe(milliseconds / 1000);
  }

  text(): Promise<string> {
    const { counts, quality, ...totals } = totalsOf(this.journal.state);
    const { events, refused, resent, answered, learned, unknown, expired, dropped, defaulted = 0 } = counts;
    // The totals outlive the process, so the counters are set from them.
    const set = (counter: Counter, values: Record<string, number>): void => {
      counter.reset();
      for (const [label, value] of Object.entries(values)) counter.labels(label).inc(value);
    };
    set(this.events, { taken: events - refused - resent, refused, resent });
    set(this.labels, { learned, unknown, expired });
    set(this.rows, { answered, learned: totals.rows, defaulted, dropped });
    this.waiting.set(totals.waiting);
    this.keys.set(totals.keys);
    this.writable.set(Number(this.journal.fault === undefined));
    this.changed.set(totals.changes.length);
    for (const rows of ["overall", "recent"] as const) {
      const { value, constant } = quality[rows];
      if (value !== undefined) this.quality.labels(quality.measure, "model", rows).set(value);
      if (constant !== undefined) this.quality.labels(quality.measure, "constant", rows).set(constant);
    }
    return this.registry.metrics();
  }

  private about(name: string, help: string, labelNames: string[] = []) {
    return { name: PREFIX + name, help, labelNames, registers: [this.registry] };
  }
}
