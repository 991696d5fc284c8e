"""River and Vowpal Wabbit behind one interface. A class is its index, and `classes` is 0 for a regression."""

import math
from collections.abc import Callable
from typing import Protocol

from reading import Row

# A number, or each class's probability.
Prediction = float | list[float]


class Learner(Protocol):
    def predict(self, row: Row) -> Prediction: ...

    def learn(self, row: Row, y: float) -> None: ...


class Wabbit:
    def __init__(self, classes: int, flags: str = "") -> None:
        from vowpalwabbit import Workspace

        if classes > 0:
            flags += " --loss_function logistic"
        if classes > 2:
            flags += f" --oaa {classes} --probabilities"
        self.classes = classes
        self.workspace = Workspace(f"--quiet {flags}")
        self.indices: dict[str, int] = {}

    def features(self, row: Row) -> str:
        # Numbered features need no escaping, and do not collide in the hash table.
        entries = (row.numbers | row.sparse).items()
        return " ".join(f"{self.indices.setdefault(name, len(self.indices))}:{x}" for name, x in entries if x != 0)

    def predict(self, row: Row) -> Prediction:
        # Without the label, which would widen the range that predictions are clipped to.
        output = self.workspace.predict(f"| {self.features(row)}")
        if self.classes != 2:
            return output
        return [1 / (1 + math.exp(output)), 1 / (1 + math.exp(-output))]

    def learn(self, row: Row, y: float) -> None:
        label = y if self.classes == 0 else 2 * y - 1 if self.classes == 2 else y + 1
        self.workspace.learn(f"{label} | {self.features(row)}")


class River:
    """What `StandardScaler() | model` does, except that sparse features pass the scaler by."""

    def __init__(self, classes: int, optimizer: str | None = None, scale_target: bool = False) -> None:
        from river import linear_model, optim, preprocessing

        chosen = getattr(optim, optimizer)() if optimizer else None
        self.classes = classes
        self.scaler = preprocessing.StandardScaler()
        # SoftmaxRegression has no intercept of its own.
        self.constant = {"(intercept)": 1.0} if classes > 2 else {}
        if classes > 2:
            self.model = linear_model.SoftmaxRegression(chosen)
            for label in range(classes):
                # Reading a class's weights makes the class known, as it is to the other learners.
                self.model.weights[label].clear()
        elif classes == 2:
            self.model = linear_model.LogisticRegression(chosen)
        else:
            linear = linear_model.LinearRegression(chosen)
            self.model = preprocessing.TargetStandardScaler(linear) if scale_target else linear

    def features(self, row: Row) -> dict[str, float]:
        return self.scaler.transform_one(row.numbers) | row.sparse | self.constant

    def predict(self, row: Row) -> Prediction:
        if self.classes == 0:
            return self.model.predict_one(self.features(row))
        probabilities = self.model.predict_proba_one(self.features(row))
        return [probabilities[label] for label in range(self.classes)]

    def learn(self, row: Row, y: float) -> None:
        self.scaler.learn_one(row.numbers)
        self.model.learn_one(self.features(row), y)


LEARNERS: dict[str, Callable[[int], Learner]] = {
    "wabbit": Wabbit,
    "coin": lambda classes: Wabbit(classes, "--coin"),
    "sgd": River,
    "adagrad": lambda classes: River(classes, "AdaGrad", scale_target=True),
    "newton": lambda classes: River(classes, "Newton"),
}
