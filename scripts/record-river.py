"""Records what the real River computes, as JSON files in the folder given, for test/river to match.

A part is written as [class, options], with our names for the options, so that both sides build it from one text.
"""

import contextlib
import copy
import io
import itertools
import json
import math
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import river
from river import compose, datasets, evaluate, linear_model, metrics, optim, preprocessing, utils

Part = list[Any]
Case = dict[str, Any]
Row = tuple[dict[str, float], Any, float]

ROWS = 80
MODULES = (linear_model, optim, optim.losses, optim.schedulers, metrics)
OPTIMIZERS: list[Part] = [
    ["Newton", {"lr": 0.5, "eps": 2}],
    ["SGD", {"lr": 0.02}],
    ["NesterovMomentum", {"lr": 0.01, "rho": 0.7}],
    ["AdaGrad", {"lr": 0.2, "eps": 0.01}],
    ["Adam", {"lr": 0.05, "beta1": 0.8, "beta2": 0.99, "eps": 0.001}],
]
LOSSES: list[tuple[str, Part]] = [
    ("phishing", ["Log", {}]),
    ("phishing", ["Hinge", {"threshold": 0.8}]),
    ("prices", ["Squared", {}]),
    ("prices", ["Absolute", {}]),
    ("prices", ["Huber", {"epsilon": 1.5}]),
    ("prices", ["Quantile", {"alpha": 0.8}]),
    ("counts", ["Poisson", {}]),
]
SCHEDULERS: list[Part] = [
    ["Constant", {"learningRate": 0.03}],
    ["InverseScaling", {"learningRate": 0.2}],
    ["InverseScaling", {"learningRate": 0.1, "power": 0.25}],
    ["Optimal", {"loss": ["Log", {}], "alpha": 20}],
]


def build(part: object) -> object:
    if not isinstance(part, list):
        return part
    name, options = part
    cls = next(getattr(module, name) for module in MODULES if hasattr(module, name))
    return cls(**{re.sub(r"([A-Z]|(?<=beta)\d)", r"_\1", key).lower(): build(value) for key, value in options.items()})


def short(value: float) -> float:
    """Nine digits are ample for a match to 1e-6, and keep the files small."""
    return float(f"{value:.9g}")


def make_streams() -> dict[str, list[Row]]:
    draw = random.Random(1)
    streams: dict[str, list[Row]] = {"phishing": [], "prices": [], "counts": [], "ragged": []}
    for i, (site, label) in enumerate(datasets.Phishing().take(ROWS)):
        weight = draw.choice([0.25, 0.5, 1, 2])
        a, b, c, noise = (round(draw.gauss(0, 1), 2) for _ in range(4))
        x = {
            "area": round(80 + 20 * a),
            "rooms": round(3 + a + b),
            "slope": c,
            "time": 2 * i,
            "wait": draw.randrange(30),
        }
        price = round(2 + 1.5 * a - b + 0.3 * noise, 2)
        streams["phishing"].append((site, label, weight))
        streams["prices"].append((x, price, weight))
        streams["counts"].append((x, round(math.exp(0.4 * a - 0.3 * c + 0.3 * noise)), weight))
        streams["ragged"].append(({name: x[name] for name in x if draw.random() < 0.7}, price, weight))
    return streams


class Tape(metrics.base.Metric):
    """Keeps every prediction that progressive validation scores, in the order of scoring."""

    bigger_is_better = False
    requires_labels = False

    def __init__(self) -> None:
        self.predictions: list[float] = []

    def update(self, y_true: float, y_pred: float | dict[bool, float]) -> None:
        self.predictions.append(short(y_pred[True] if isinstance(y_pred, dict) else y_pred))

    def revert(self, y_true: float, y_pred: float | dict[bool, float]) -> None:
        self.predictions.pop()

    def get(self) -> float:
        return len(self.predictions)

    def works_with(self, model: object) -> bool:
        return True


def scaled(model: Part) -> compose.Pipeline:
    return preprocessing.StandardScaler() | build(model)


def linear_case(stream: str, settings: Case, **run: object) -> Case:
    model = "LogisticRegression" if stream == "phishing" else "LinearRegression"
    return {"stream": stream, "model": [model, settings], **run}


def linear_cases() -> Iterator[Case]:
    for optimizer, (stream, loss) in itertools.product(OPTIMIZERS, LOSSES):
        settings = {"optimizer": optimizer, "loss": loss}
        yield linear_case(stream, settings)
        yield linear_case(stream, settings | {"l2": 0.3})
        yield linear_case(stream, settings, weighted=True)
        yield linear_case(stream, settings, delay=7)
        yield linear_case(stream, settings | {"l2": 0.3}, weighted=True, delay=7)
    for (name, options), scheduler in itertools.product(OPTIMIZERS, SCHEDULERS):
        settings = {"optimizer": [name, options | {"lr": scheduler}]}
        yield linear_case("phishing", settings)
        yield linear_case("prices", settings | {"l2": 0.3, "interceptLr": scheduler}, weighted=True, delay=7)
    for optimizer in OPTIMIZERS:
        yield linear_case("prices", {"optimizer": [optimizer[0], {}]})
        yield linear_case("prices", {"optimizer": optimizer, "clipGradient": 0.75, "interceptLr": 0}, weighted=True)
        yield linear_case("prices", {"optimizer": optimizer}, moment="time", delay="wait")
        # River's Newton fails on a row that lacks a feature.
        if optimizer[0] != "Newton":
            yield linear_case("ragged", {"optimizer": optimizer, "l2": 0.3})
    for stream, (loss, _) in LOSSES:
        yield linear_case(stream, {"loss": [loss, {}]})
    yield linear_case("phishing", {})
    yield linear_case("prices", {}, moment="time", delay=5)
    yield linear_case("prices", {}, delay=0)


def record_linear() -> Case:
    streams = make_streams()
    cases = list(linear_cases())
    for case in cases:
        rows = [(x, y, {"w": w}) if case.get("weighted") else (x, y) for x, y, w in streams[case["stream"]]]
        timing = {key: case.get(key) for key in ("moment", "delay")}
        case["predictions"] = evaluate.progressive_val_score(rows, scaled(case["model"]), Tape(), **timing).predictions
    return {"streams": streams, "cases": cases}


def record_phishing() -> Iterator[Case]:
    optimizers = [[name, {}] for name in ("Newton", "AdaGrad", "Adam", "NesterovMomentum")]
    for optimizer in [*optimizers, ["Newton", {"lr": 1, "eps": 1}], ["SGD", {"lr": 0.1}]]:
        model = ["LogisticRegression", {"optimizer": optimizer}]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            evaluate.progressive_val_score(datasets.Phishing(), scaled(model), metrics.F1(), print_every=500)
        predictions = evaluate.progressive_val_score(datasets.Phishing(), scaled(model), Tape()).predictions
        yield {"model": model, "printed": printed.getvalue().splitlines(), "predictions": predictions}


def record_steps() -> Case:
    draw = random.Random(2)
    start = {name: round(draw.gauss(0, 1), 2) for name in "abcde"}
    gradients = [{name: round(draw.gauss(0, 2), 2) for name in "abcde"[: 2 + step // 3]} for step in range(15)]
    cases = []
    for part in [*OPTIMIZERS, *([name, {"lr": SCHEDULERS[1]}] for name, _ in OPTIMIZERS)]:
        optimizer, w, steps = build(part), dict(start), []
        for g in gradients:
            rate = optimizer.learning_rate
            ahead = [short(value) for value in optimizer.look_ahead(w).values()]
            after = [short(value) for value in optimizer.step(w, copy.copy(g)).values()]
            steps.append({"rate": short(rate), "ahead": ahead, "after": after})
        cases.append({"optimizer": part, "steps": steps})
    return {"start": start, "gradients": gradients, "cases": cases}


def record_formulas() -> Case:
    scores = [-40, -19, -2.5, -0.8, 0, 0.05, 0.8, 1, 3, 19, 40]
    losses = []
    for stream, part in LOSSES:
        loss = build(part)
        points = itertools.product([0, 1] if stream == "phishing" else [0, 1, 3], scores)
        values = [[y, s, short(loss(y, s)), short(loss.gradient(y, s)), short(loss.mean_func(s))] for y, s in points]
        losses.append({"loss": part, "points": values})
    schedulers = [
        {"scheduler": part, "rates": [[step, short(build(part).get(step))] for step in (0, 1, 9, 10**6)]}
        for part in [*SCHEDULERS, *(["Optimal", {"loss": loss}] for _, loss in LOSSES)]
    ]
    draw = random.Random(3)
    u, v, *rows = ([round(draw.gauss(0, 1), 2) for _ in range(3)] for _ in range(5))
    inverse = np.array(rows, order="F")
    utils.math.sherman_morrison(A=inverse, u=np.array(u), v=np.array(v))
    update = {"A": rows, "u": u, "v": v, "result": [[short(entry) for entry in row] for row in inverse]}
    return {"losses": losses, "schedulers": schedulers, "shermanMorrison": update}


def record_metrics() -> Case:
    draw = random.Random(4)
    rows: dict[str, list[Any]] = {"label": [], "probabilities": [], "number": []}
    for i in range(30):
        p, y, weight = round(draw.random(), 2), round(draw.gauss(0, 3000), 1), draw.choice([0.5, 1, 3])
        label = draw.random() < p
        rows["label"].append([label, p > 0.5, weight])
        rows["probabilities"].append([label, {20: 0, 25: 1}.get(i, p), weight])
        rows["number"].append([y, round(y + draw.gauss(0, 2000), 1), weight])
    names = {
        "label": ["Accuracy", "Precision", "Recall", "F1"],
        "probabilities": ["LogLoss"],
        "number": ["MAE", "RMSE", "R2"],
    }
    cases = []
    for needs, weighted, window in itertools.product(names, (False, True), (None, 7)):
        for name in names[needs]:
            metric = utils.Rolling(getattr(metrics, name), window_size=window) if window else build([name, {}])
            values = []
            for y, prediction, weight in rows[needs]:
                metric.update(y, prediction, weight if weighted else 1)
                values.append(short(metric.get()))
            printed = None if window else str(metric)
            cases.append({"metric": name, "weighted": weighted, "window": window, "values": values, "printed": printed})
    return {"rows": rows, "cases": cases}


def record_transformers() -> Iterator[Case]:
    draw = random.Random(5)
    numbers = [x | {"constant": 4} for x, _, _ in make_streams()["ragged"][:15]]
    texts = [{"town": draw.choice(["Oslo", "Rome", "Lima", "Kyiv"]), "size": draw.choice("SML")} for _ in range(10)]
    for name, rows in (("StandardScaler", numbers), ("OneHotEncoder", texts)):
        transformer, outputs = getattr(preprocessing, name)(), []
        for x in rows:
            transformer.learn_one(x)
            outputs.append({key: short(value) for key, value in transformer.transform_one(x).items()})
        yield {"transformer": [name, {}], "rows": rows, "outputs": outputs}


def main(folder: Path) -> None:
    recordings = {
        "linear": record_linear(),
        "phishing": {"cases": list(record_phishing())},
        "steps": record_steps(),
        "formulas": record_formulas(),
        "metrics": record_metrics(),
        "transformers": {"cases": list(record_transformers())},
    }
    for name, recording in recordings.items():
        text = json.dumps({"river": river.__version__, **recording}, separators=(",", ":"), allow_nan=False)
        # A line for each case, so that a change shows as a small diff.
        (folder / f"{name}.json").write_text(text.replace("},{", "},\n{") + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
