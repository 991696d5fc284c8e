"""Runs Vowpal Wabbit's bandits, and prints each setting's result as JSON.

bandits.py table FILE TARGET     the share of wrong actions, with the table's classes as actions
bandits.py rounds FILE           the regret per round on a simulation that bench/quality/offers.ts wrote
"""

import json
import statistics
import sys

from reading import Row, read
from vowpalwabbit import Workspace

EXPLORERS = {
    "epsilon": "--epsilon 0.05",
    "greedy": "--cb_explore_adf --epsilon 0",
    "squarecb": "--cb_explore_adf --squarecb",
    "squarecb1000": "--cb_explore_adf --squarecb --gamma_scale 1000",
    "regcb": "--cb_explore_adf --regcbopt",
    "cover": "--cb_explore_adf --cover 4 --psi 0.1 --nounif",
}
GAMMA_SCALES = (1, 10, 100, 1000)
LEARNING_RATES = (0.1, 0.5, 2)


def standardized(rows: list[Row]) -> list[str]:
    """Each row's features, with the numbers scaled by the whole table's mean and deviation."""
    scales = {}
    for name in {name for row in rows for name in row.numbers}:
        values = [row.numbers[name] for row in rows if name in row.numbers]
        scales[name] = statistics.fmean(values), statistics.pstdev(values) or 1
    indices: dict[str, int] = {}
    lines = []
    for row in rows:
        numbers = {name: (x - scales[name][0]) / scales[name][1] for name, x in row.numbers.items()}
        entries = (numbers | row.sparse).items()
        lines.append(" ".join(f"f{indices.setdefault(name, len(indices))}:{x}" for name, x in entries))
    return lines


def wrong_shares(path: str, target: str) -> dict[str, float]:
    rows = [row for row in read(path, target, None) if row.label is not None]
    classes = sorted({row.label for row in rows})
    lines = [f"{classes.index(row.label) + 1} | {line}" for row, line in zip(rows, standardized(rows), strict=True)]
    shares = {}
    for name, flags in EXPLORERS.items():
        workspace = Workspace(f"--quiet --cbify {len(classes)} {flags}")
        for line in lines:
            workspace.learn(line)
        shares[name] = workspace.get_sum_loss() / len(lines)
    return shares


def features(record: dict[str, float | str]) -> str:
    return " ".join(f"{name}={x}" if isinstance(x, str) else f"{name}:{x}" for name, x in record.items())


def regret(rounds: list[dict], flags: str) -> float:
    """As ours is: what the action's chance of a click falls short of the best one's, averaged over the rounds."""
    workspace = Workspace(f"--quiet --cb_explore_adf --squarecb -q ua {flags}")
    total = 0.0
    for turn in rounds:
        lines = [f"shared |u {features(turn['x'])}", *(f"|a {features(action)}" for action in turn["actions"])]
        probabilities = workspace.predict(lines)
        chosen, left = 0, turn["draw"] - probabilities[0]
        while left > 0 and chosen < len(probabilities) - 1:
            chosen += 1
            left -= probabilities[chosen]
        cost = -1 if turn["luck"] < turn["chances"][chosen] else 0
        lines[chosen + 1] = f"0:{cost}:{probabilities[chosen]} {lines[chosen + 1]}"
        workspace.learn(lines)
        total += max(turn["chances"]) - turn["chances"][chosen]
    return total / len(rounds)


def regrets(path: str) -> dict[str, float]:
    with open(path, encoding="utf-8") as file:
        rounds = json.load(file)
    settings = [f"--gamma_scale {scale} -l {rate}" for scale in GAMMA_SCALES for rate in LEARNING_RATES]
    return {flags: regret(rounds, flags) for flags in settings}


if __name__ == "__main__":
    print(json.dumps({"table": wrong_shares, "rounds": regrets}[sys.argv[1]](*sys.argv[2:])))
