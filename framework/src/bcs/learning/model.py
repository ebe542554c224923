"""A trained selector as plain arrays in one .npz file, which needs neither pickles nor scikit-learn."""

import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from bcs.core.errors import InputError
from bcs.files import atomic

FORMAT = 1
REFERENCE = Path(__file__).with_name("reference.npz")
LEAF = -1


def features(regimes: np.ndarray) -> np.ndarray:
    """N, M / N and density. A solver knows M, and not the alpha that M was rounded from."""
    n, alpha, density = regimes[:, :3].T
    return np.column_stack([n, np.floor(alpha * n + 1e-9) / n, density])


@dataclass
class Model:
    """Each predictor takes one point of `features`, and gives lambda in the papers' scale."""

    table: np.ndarray  # a row for each regime: n, alpha, density, best lambda
    roots: np.ndarray  # the first node of each tree
    split: np.ndarray  # for each node, the feature that it tests, or LEAF
    value: np.ndarray  # its threshold, or a leaf's lambda
    right: np.ndarray  # how far on its right child is; the left one comes next
    layer1: np.ndarray  # weights, with the biases as the last row
    layer2: np.ndarray
    layer3: np.ndarray
    provenance: np.ndarray  # JSON text: the commands and package versions of the search

    def forest(self, point: np.ndarray) -> float:
        point, nodes = point.astype(np.float32), self.roots.astype(np.int64)
        while (inner := self.split[nodes] != LEAF).any():
            nodes += inner * np.where(
                point[self.split[nodes]] <= self.value[nodes], 1, np.maximum(self.right[nodes], 1)
            )
        return float(self.value[nodes].mean())

    def network(self, point: np.ndarray) -> float:
        for layer in (self.layer1, self.layer2):
            point = np.maximum(point @ layer[:-1] + layer[-1], 0)
        return float((point @ self.layer3[:-1] + self.layer3[-1])[0])

    def nearest(self, point: np.ndarray) -> float:
        """The best lambda of the nearest regime at the nearest size."""
        gaps = np.abs(features(self.table) - point)
        return float(self.table[np.lexsort([np.hypot(gaps[:, 1], gaps[:, 2]), gaps[:, 0]])[0], 3])

    def save(self, path: Path) -> None:
        with atomic(path) as temporary, temporary.open("wb") as file:
            np.savez_compressed(file, bcs_selector_format=FORMAT, **vars(self))

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        try:
            with np.load(path) as file:
                version = int(file["bcs_selector_format"])
                if version <= FORMAT:
                    return cls(**{field.name: file[field.name] for field in fields(cls)})
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
            raise InputError(f"{path} is not a selector written by `bcs train`") from None
        raise InputError(f"{path} has format {version}, and this bcs reads up to {FORMAT}. Upgrade bcs")
