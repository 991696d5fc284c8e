"""Prints the progressive loss of each named learner on one dataset: score.py DATASET_AS_JSON LEARNER..."""

import json
import math
import sys

from learners import LEARNERS, Learner
from reading import Row, read


def progressive_loss(learner: Learner, examples: list[tuple[Row, float]], delay: int) -> float:
    """Log loss or RMSE. As in River, a row's label is learned just before the row `delay` further on is predicted."""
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
    delay = dataset.get("delay", 1)
    losses = [progressive_loss(LEARNERS[name](len(classes)), examples, delay) for name in sys.argv[2:]]
    finite = [loss if math.isfinite(loss) else None for loss in losses]
    print(json.dumps({"rows": len(examples), "unlabelled": len(rows) - len(examples), "losses": finite}))


main()
