"""Prints the progressive loss of each named learner on one dataset: score.py DATASET_AS_JSON LEARNER..."""

import json
import math
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from learners import LEARNERS
from reading import Row, read


def progressive_loss(name: str, classes: int, examples: list[tuple[Row, float]], delay: int) -> float:
    """Log loss or RMSE. As in River, a row's label is learned just before the row `delay` further on is predicted."""
    learner = LEARNERS[name](classes)
    total = 0.0
    for i, (row, y) in enumerate(examples):
        if i >= delay:
            learner.learn(*examples[i - delay])
        prediction = learner.predict(row)
        if isinstance(prediction, list):
            total -= math.log(max(prediction[int(y)], 1e-15))
        else:
            total += (y - prediction) * (y - prediction)
    return total / len(examples) if isinstance(prediction, list) else math.sqrt(total / len(examples))


def main() -> None:
    dataset = json.loads(sys.argv[1])
    rows = read(dataset["path"], dataset.get("target"), dataset.get("text"))
    labelled = [row for row in rows if row.label is not None]
    classes = [] if dataset["task"] == "regression" else sorted({row.label for row in labelled})
    examples = [(row, classes.index(row.label) if classes else float(row.label)) for row in labelled]
    score = partial(progressive_loss, classes=len(classes), examples=examples, delay=dataset.get("delay", 1))
    with ProcessPoolExecutor(len(sys.argv[2:])) as pool:
        losses = list(pool.map(score, sys.argv[2:]))
    finite = [loss if math.isfinite(loss) else None for loss in losses]
    print(json.dumps({"rows": len(examples), "unlabelled": len(rows) - len(examples), "losses": finite}))


if __name__ == "__main__":
    main()
