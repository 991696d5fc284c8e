"""Prints the progressive loss of LightGBM or of River's forest on one table: forests.py DATASET_AS_JSON PEER"""

import json
import math
import sys

import numpy as np
from reading import Row, read

FIRST_TRAINING = 30
GROWTH = 1.1


def smoothed_log_loss(probability: float, rows: int, classes: int) -> float:
    """Half a row of every class keeps a peer from paying without bound for a class that it ruled out."""
    return -math.log((probability * rows + 0.5) / (rows + 0.5 * classes))


def loss_of(predictions: np.ndarray, y: np.ndarray, classes: int) -> float:
    if classes == 0:
        return math.sqrt(np.mean((predictions[:, 0] - y) ** 2))
    return float(np.mean([smoothed_log_loss(predictions[i, int(y[i])], i, classes) for i in range(len(y))]))


def river_forest(rows: list[Row], y: np.ndarray, classes: int) -> float:
    from river import forest

    settings = {"seed": 1, "nominal_attributes": sorted({name.split("=", 1)[0] for row in rows for name in row.sparse})}
    # The regressor's default leaves are linear models, which diverge on raw features.
    model = forest.ARFClassifier(**settings) if classes else forest.ARFRegressor(**settings, leaf_prediction="mean")
    predictions = np.zeros((len(rows), max(classes, 1)))
    for i, row in enumerate(rows):
        x = row.numbers | dict(name.split("=", 1) for name in row.sparse)
        if classes:
            probabilities = model.predict_proba_one(x)
            predictions[i] = [probabilities.get(label, 0.0) for label in range(classes)]
        else:
            predictions[i] = model.predict_one(x)
        model.learn_one(x, int(y[i]) if classes else float(y[i]))
    return loss_of(predictions, y, classes)


def matrix_of(rows: list[Row]) -> tuple[np.ndarray, list[int]]:
    """The rows as numbers, and which columns are the codes of categories."""
    numbers = list(dict.fromkeys(name for row in rows for name in row.numbers))
    fields = list(dict.fromkeys(name.split("=", 1)[0] for row in rows for name in row.sparse))
    codes: dict[str, dict[str, int]] = {field: {} for field in fields}
    x = np.full((len(rows), len(numbers) + len(fields)), np.nan)
    for i, row in enumerate(rows):
        x[i, : len(numbers)] = [row.numbers.get(name, np.nan) for name in numbers]
        for field, category in (name.split("=", 1) for name in row.sparse):
            x[i, len(numbers) + fields.index(field)] = codes[field].setdefault(category, len(codes[field]))
    return x, list(range(len(numbers), x.shape[1]))


def retrained(x: np.ndarray, categorical: list[int], y: np.ndarray, classes: int, stop_early: bool) -> float:
    import lightgbm

    objective = "regression" if classes == 0 else "binary" if classes == 2 else "multiclass"
    settings = {"objective": objective, "num_class": classes if classes > 2 else 1}
    settings |= {"verbose": -1, "num_threads": 1, "seed": 1}
    predictions = np.zeros((len(y), max(classes, 1)))
    for i in range(1, min(FIRST_TRAINING, len(y))):
        predictions[i] = np.bincount(y[:i].astype(int), minlength=classes) / i if classes else y[:i].mean()
    known = FIRST_TRAINING
    while known < len(y):
        if stop_early:
            held = np.arange(known) % 6 == 5
            train = lightgbm.Dataset(x[:known][~held], y[:known][~held], categorical_feature=categorical)
            valid = train.create_valid(x[:known][held], y[:known][held])
            stop = lightgbm.early_stopping(20, verbose=False)
            model = lightgbm.train(settings, train, 500, valid_sets=[valid], callbacks=[stop])
        else:
            model = lightgbm.train(settings, lightgbm.Dataset(x[:known], y[:known], categorical_feature=categorical))
        end = math.ceil(GROWTH * known)
        output = model.predict(x[known:end], num_threads=1)
        predictions[known:end] = np.c_[1 - output, output] if classes == 2 else output.reshape(len(output), -1)
        known = end
    return loss_of(predictions, y, classes)


def lightgbm_at_best(rows: list[Row], y: np.ndarray, classes: int) -> float:
    """The better of LightGBM's defaults and early stopping, retrained on all past rows each time they grow by 10%."""
    x, categorical = matrix_of(rows)
    return min(retrained(x, categorical, y, classes, stop_early) for stop_early in (False, True))


def main() -> None:
    dataset = json.loads(sys.argv[1])
    rows = [row for row in read(dataset["path"], dataset["target"], None) if row.label is not None]
    classes = [] if dataset["task"] == "regression" else sorted({row.label for row in rows})
    y = np.array([classes.index(row.label) if classes else float(row.label) for row in rows], dtype=float)
    peer = {"lightgbm": lightgbm_at_best, "riverForest": river_forest}[sys.argv[2]]
    print(json.dumps({"rows": len(rows), "loss": peer(rows, y, len(classes))}))


if __name__ == "__main__":
    main()
