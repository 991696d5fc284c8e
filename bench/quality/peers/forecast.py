"""Prints the best MAE of the naive forecasts, Holt-Winters and SNARIMAX by horizon: forecast.py SERIES_AS_JSON"""

import csv
import gzip
import json
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from itertools import pairwise, product

from river import time_series

Values = list[float | None]
DAY = 86_400


class Repeat:
    """The seasonal naive forecast, which for a season of 1 is the naive one."""

    def __init__(self, season: int) -> None:
        self.season = season
        self.past: list[float] = []

    def learn_one(self, y: float) -> None:
        self.past.append(y)

    def forecast(self, horizon: int) -> list[float]:
        season = self.past[-self.season :]
        return [season[h % len(season)] for h in range(horizon)]


def on_grid(rows: list[tuple[datetime, float | None]]) -> tuple[Values, list[int]]:
    """A value or None for every step, and the seasons of that step."""
    gaps = [(later - earlier).total_seconds() for (earlier, _), (later, _) in pairwise(rows)]
    step = Counter(gaps).most_common(1)[0][0]
    values = [rows[0][1]]
    for gap, (_, value) in zip(gaps, rows[1:], strict=True):
        values += [None] * (round(gap / step) - 1) + [value]
    if step < DAY:
        return values, [round(DAY / step), round(7 * DAY / step)]
    season = 7 if step == DAY else round(365.25 * DAY / step)
    return values, [season] if season > 1 else []


def read(path: str, target: str, by: str | None) -> list[tuple[Values, list[int]]]:
    series = defaultdict(list)
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            time = datetime.fromisoformat(row["time"] + ("-01" if len(row["time"]) == 7 else ""))
            series[row.get(by)].append((time, None if row[target] in ("", "NA") else float(row[target])))
    return [on_grid(rows) for rows in series.values()]


def candidates(seasons: list[int], positive: bool) -> Iterator[tuple[str, Callable]]:
    for season in [1, *seasons]:
        yield "naive", partial(Repeat, season)
    for alpha in (0.1, 0.3, 0.6, 0.9):
        for beta in (None, 0.1):
            yield "holtWinters", partial(time_series.HoltWinters, alpha, beta)
        for season, gamma, multiplicative in product(seasons, (0.1, 0.4), {False, positive}):
            yield "holtWinters", partial(time_series.HoltWinters, alpha, 0.01, gamma, season, multiplicative)
    yield "snarimax", partial(time_series.SNARIMAX, p=2, d=1, q=1)
    for season in seasons:
        yield "snarimax", partial(time_series.SNARIMAX, p=2, d=0, q=1, m=season, sd=1, sq=1)


def mae(make: Callable, series: list[Values], horizons: list[int]) -> list[float]:
    """From every time with a value after the first fifth. Through a gap, a model is given the last value."""
    errors = [[] for _ in horizons]
    for values in series:
        model = make()
        last = next(value for value in values if value is not None)
        for now, value in enumerate(values):
            last = last if value is None else value
            model.learn_one(last)
            if value is None or now < len(values) // 5:
                continue
            forecast = model.forecast(max(horizons))
            for sink, h in zip(errors, horizons, strict=True):
                if now + h < len(values) and values[now + h] is not None:
                    sink.append(abs(values[now + h] - forecast[h - 1]))
    return [sum(sink) / len(sink) for sink in errors]


def main() -> None:
    spec = json.loads(sys.argv[1])
    grids = read(spec["path"], spec["target"], spec.get("by"))
    series = [values for values, _ in grids]
    positive = all(value is None or value > 0 for values in series for value in values)
    best = defaultdict(lambda: [math.inf] * len(spec["horizons"]))
    for family, make in candidates(grids[0][1], positive):
        try:
            errors = mae(make, series, spec["horizons"])
        except (ArithmeticError, IndexError):
            # It diverged, or had not seen a whole season when its first forecast was due.
            continue
        best[family] = [min(old, new) for old, new in zip(best[family], errors, strict=True)]
    print(json.dumps({family: [e if e < math.inf else None for e in errors] for family, errors in best.items()}))


if __name__ == "__main__":
    main()
