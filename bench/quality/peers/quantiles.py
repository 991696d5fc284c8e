"""Prints LightGBM's pinball loss and RMSE on the last fifth of one table: quantiles.py DATASET_AS_JSON quantiles"""

import json
import sys

import lightgbm
import numpy as np
from forests import matrix_of
from reading import read

LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)


def predictions(x: np.ndarray, categorical: list[int], y: np.ndarray, known: int, objective: dict) -> np.ndarray:
    """For the rows after the first `known`. Early stopping on a sixth of those chooses the number of trees for all."""
    settings = objective | {"verbose": -1, "num_threads": 1, "seed": 1}
    held = np.arange(known) % 6 == 5
    train = lightgbm.Dataset(x[:known][~held], y[:known][~held], categorical_feature=categorical)
    valid = train.create_valid(x[:known][held], y[:known][held])
    stop = lightgbm.early_stopping(20, verbose=False)
    trees = lightgbm.train(settings, train, 1000, valid_sets=[valid], callbacks=[stop]).best_iteration
    model = lightgbm.train(settings, lightgbm.Dataset(x[:known], y[:known], categorical_feature=categorical), trees)
    return model.predict(x[known:], num_threads=1)


def main() -> None:
    dataset = json.loads(sys.argv[1])
    rows = [row for row in read(dataset["path"], dataset["target"], None) if row.label is not None]
    x, categorical = matrix_of(rows)
    y = np.array([float(row.label) for row in rows])
    known = len(y) * 4 // 5

    def errors(**objective: object) -> np.ndarray:
        return y[known:] - predictions(x, categorical, y, known, objective)

    misses = {level: errors(objective="quantile", alpha=level) for level in LEVELS}
    pinball = np.mean([np.maximum(level * miss, (level - 1) * miss) for level, miss in misses.items()])
    objectives = ["regression", "poisson"] if y.min() >= 0 else ["regression"]
    rmse = min(np.sqrt(np.mean(errors(objective=objective) ** 2)) for objective in objectives)
    covered = np.mean((misses[0.05] >= 0) & (misses[0.95] <= 0))
    print(json.dumps({"rows": len(y) - known, "pinball": pinball, "rmse": rmse, "coverage": covered}))


if __name__ == "__main__":
    main()
