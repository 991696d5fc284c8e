"""Reads a file for the peers, with none of online-newton's code."""

import csv
import gzip
import re
import unicodedata
from typing import NamedTuple

MISSING = {"", "NA", "?"}


class Row(NamedTuple):
    numbers: dict[str, float]
    # Categories, words and LIBSVM's entries, which are absent when 0 and so must not be standardized.
    sparse: dict[str, float]
    label: str | None


def words(text: str) -> list[str]:
    """The same tokens as ours, so that the learners are compared and not the tokenizers."""
    tokens = re.findall(r"0+|[^\W\d_]+|\S", re.sub(r"\d", "0", text.lower()))
    return [token for token in tokens if token.isalnum() or unicodedata.category(token[0]) in ("Sc", "So")]


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def libsvm_row(line: str) -> Row:
    label, *entries = line.split()
    return Row({}, {index: float(value) for index, value in (entry.split(":") for entry in entries)}, label)


def csv_row(cells: dict[str, str], target: str, text: str | None) -> Row:
    label = cells.pop(target)
    row = Row({}, {}, None if label in MISSING else label)
    for name, cell in cells.items():
        if name == text:
            row.sparse.update({f"{name}={word}": 1.0 for word in words(cell)})
        elif is_number(cell):
            row.numbers[name] = float(cell)
        elif cell not in MISSING:
            row.sparse[f"{name}={cell}"] = 1.0
    return row


def read(path: str, target: str | None, text: str | None) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        if target is None:
            return [libsvm_row(line) for line in file]
        return [csv_row(cells, target, text) for cells in csv.DictReader(file)]
