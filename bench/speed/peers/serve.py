"""The peers' side of the benchmark. It answers one JSON request a line, as work/serve.ts does."""

import json
import platform
import sys
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np
from river import base, compose, evaluate, forest, linear_model, metrics, optim, preprocessing
from scipy.linalg.blas import dsymv, dsyr
from threadpoolctl import threadpool_info

Named = dict[str, float]
Example = tuple[Named, float]


class Workload(NamedTuple):
    run: Callable[[int], None]
    result: Callable[[], list[float] | None] = lambda: None


def river_step(gradients: list[Named]) -> Workload:
    newton = optim.Newton()
    weights = dict.fromkeys(gradients[0], 0.0)
    stream = cycle(gradients)

    def run(count: int) -> None:
        for gradient in islice(stream, count):
            newton.step(weights, gradient)

    def result() -> list[float]:
        run(len(gradients))
        if newton._H_inv.shape[0] != max(8, len(weights)):
            raise RuntimeError("River padded its matrix, so this size is unfair to it.")
        return list(weights.values())

    return Workload(run, result)


def blas_step(gradients: list[list[float]]) -> Workload:
    """Times the two calls alone. `result` shows that they make a Newton step with two vector operations more."""
    pool = [np.array(gradient) for gradient in gradients]
    size = len(pool[0])
    defaults = optim.Newton()
    inverse = np.eye(size, order="F") / defaults.eps
    direction = np.zeros(size)

    def run(count: int, lower: int) -> None:
        # Positional arguments are the cheapest to pass. The tiny alpha costs the same and keeps the matrix finite.
        for gradient in islice(cycle(pool), count):
            dsymv(1.0, inverse, gradient, 0.0, direction, 0, 1, 0, 1, lower, 1)
            dsyr(-1e-30, direction, lower, 1, 0, size, inverse, 1)

    # OpenBLAS has separate code for each triangle, and gets the faster one.
    trial = 1 + 2_000_000 // (size + 100) ** 2
    _, lower = min((seconds(lambda count, side=side: run(count, side), trial), side) for side in [0, 1] * 5)

    def result() -> list[float]:
        weights = np.zeros(size)
        for gradient in pool:
            dsymv(1.0, inverse, gradient, 0.0, direction, 0, 1, 0, 1, lower, 1)
            denominator = 1 + gradient @ direction
            dsyr(-1 / denominator, direction, lower, 1, 0, size, inverse, 1)
            weights -= defaults.learning_rate / denominator * direction
        return weights.tolist()

    return Workload(lambda count: run(count, lower), result)


def newton_pipeline() -> compose.Pipeline:
    return preprocessing.StandardScaler() | linear_model.LogisticRegression(optim.Newton())


def predict_and_learn(model: base.Estimator, stream: Iterator[Example]) -> Callable[[int], None]:
    def run(count: int) -> None:
        for x, y in islice(stream, count):
            model.predict_one(x)
            model.learn_one(x, y)

    return run


def example_row(rows: list[Example]) -> Workload:
    model = newton_pipeline()
    run = predict_and_learn(model, cycle(rows))

    def result() -> list[float]:
        run(len(rows))
        return [weight for _, weight in sorted(model["LogisticRegression"].weights.items())]

    return Workload(run, result)


def example_pass(rows: list[Example]) -> Workload:
    def score() -> list[float]:
        return [evaluate.progressive_val_score(rows, newton_pipeline(), metrics.F1()).get()]

    def run(count: int) -> None:
        for _ in range(count):
            score()

    return Workload(run, score)


def river_sgd(rows: list[Example]) -> Workload:
    linear = linear_model.LogisticRegression() if isinstance(rows[0][1], bool) else linear_model.LinearRegression()
    return Workload(predict_and_learn(preprocessing.StandardScaler() | linear, cycle(rows)))


def river_forest(rows: list[Example]) -> Workload:
    # The regressor's default leaves are linear models, which diverge on raw features.
    classifies = isinstance(rows[0][1], bool)
    model = forest.ARFClassifier(seed=1) if classifies else forest.ARFRegressor(seed=1, leaf_prediction="mean")
    return Workload(predict_and_learn(model, cycle(rows)))


def seconds(run: Callable[[int], None], count: int) -> float:
    start = time.perf_counter()
    run(count)
    return time.perf_counter() - start


def versions() -> list[str]:
    packages = [f"{name} {version(name)}" for name in ["river", "vowpalwabbit", "numpy", "scipy"]]
    libraries = [
        f"{info['prefix']} {info['version']} ({info['architecture']} kernel, {info['num_threads']} thread)"
        for info in threadpool_info()
        if info["user_api"] == "blas"
    ]
    return [f"Python {platform.python_version()}", *packages, *libraries]


def main() -> None:
    functions = [river_step, blas_step, example_row, example_pass, river_sgd, river_forest]
    makers = {make.__name__: make for make in functions}
    workloads: dict[str, Workload] = {}
    for line in sys.stdin:
        answer: Any = None
        match json.loads(line):
            case {"ask": "versions"}:
                answer = versions()
            case {"ask": "start", "work": work, "data": data}:
                workloads[work] = makers[work](data)
            case {"ask": "result", "work": work}:
                answer = workloads[work].result()
            case {"ask": "seconds", "work": work, "count": count}:
                answer = seconds(workloads[work].run, count)
        print(json.dumps(answer), flush=True)


main()
