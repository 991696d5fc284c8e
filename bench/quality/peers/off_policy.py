"""Prints Vowpal Wabbit's 95% intervals for some logs, as JSON.

off_policy.py FILE     each line of FILE has a log's probabilities and rewards, a policy's probabilities of the same
                       actions, and the largest weight that was possible, which narrows the peer's intervals
"""

import json
import sys

from estimators.bandits.cressieread import Interval


def interval(log: dict) -> list[float]:
    estimator = Interval(wmin=0, wmax=log["heaviest"], rmin=0, rmax=1)
    for logged, reward, target in zip(log["probabilities"], log["rewards"], log["targets"], strict=True):
        estimator.add_example(logged, reward, target)
    return estimator.get(alpha=0.05)


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        print(json.dumps([interval(json.loads(line)) for line in file]))
