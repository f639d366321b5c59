"""Imputation, with its accuracy on a hidden tenth of the pairs."""

import os
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer

from .harness import WORK, Array, Ours, Row, epiweave, in_r, operation, read_table, simulated, timed

MAPS = [
    "aguilar2010_plasma.gi",
    "schuldiner2005_secretory.tsv",
    "surma2013_lipid.txt.gz",
    "collins2007_chromosome.tsv.gz",
]
# With its default of 100 steps, llsImpute diverges on these maps. It is timed on the same job as
# ours, one pass with 100 neighbours, and at a far lighter setting that is more accurate.
PCA_METHODS = [
    ("lls", "same k", "llsImpute(x, k = 100, allVariables = TRUE, maxSteps = 1)"),
    ("lls", "k = 10", "llsImpute(x, k = 10, allVariables = TRUE, maxSteps = 3)"),
    ("bpca", "50 axes", 'pca(x, method = "bpca", nPcs = 50, verbose = FALSE)'),
]


class HiddenTenth:
    def __init__(self, path: Path) -> None:
        # Only epiweave reads every kind of map, so it makes the plain table.
        epiweave("impute", "-i", path, "-o", WORK / "map.h5", "--method", "zero")
        with h5py.File(WORK / "map.h5") as file:
            self.values: Array = np.where(
                file["imputation/imputed"][:], np.nan, file["imputation/scores"][:]
            )
        pairs = np.argwhere(np.triu(np.isfinite(self.values), 1))
        self.i, self.j = pairs[np.random.default_rng(0).random(len(pairs)) < 0.1].T
        self.answers = self.values[self.i, self.j]
        self.values[self.i, self.j] = self.values[self.j, self.i] = np.nan
        labels = [f"g{i}" for i in range(len(self.values))]
        pd.DataFrame(self.values, labels, labels).to_csv(WORK / "hidden.tsv", sep="\t")

    def accuracy(self, complete: Array) -> float:
        square = complete.reshape(self.values.shape)
        return float(
            np.corrcoef(self.answers, square[self.i, self.j] + square[self.j, self.i])[0, 1]
        )

    def ours(self, method: str) -> tuple[Ours, float]:
        ours = epiweave(
            "impute", "-i", WORK / "hidden.tsv", "-o", WORK / "full.tsv", "--method", method
        )
        return ours, self.accuracy(read_table(WORK / "full.tsv").to_numpy())


def with_scikit_learn() -> Array:
    table = read_table(WORK / "hidden.tsv")
    complete: Array = KNNImputer(n_neighbors=50, weights="distance").fit_transform(table)
    pd.DataFrame(complete, table.index, table.columns).to_csv(WORK / "peer.tsv", sep="\t")
    return complete


def with_pca_methods(call: str) -> tuple[float, Array]:
    """File to file, with R's fastest reader and writer."""
    expression = f"""{{
        x <- as.matrix(fread("{WORK}/hidden.tsv"), rownames = 1)
        x <- completeObs({call})
        fwrite(as.data.table(x, keep.rownames = TRUE), "{WORK}/peer.tsv", sep = "\\t")
        x}}"""
    return in_r(np.zeros((1, 1)), "library(pcaMethods); library(data.table)", expression)


def compared(
    name: str, hidden: HiddenTenth, method: str, peer: str, theirs: tuple[float, Array]
) -> Row:
    ours, r = hidden.ours(method)
    peer_r = hidden.accuracy(theirs[1])
    return Row(
        f"`impute`, {method}, {name}",
        ours,
        peer,
        theirs[0],
        r >= peer_r,
        f"r {r:.3f} against {peer_r:.3f}",
    )


def imputation() -> Iterator[Row]:
    """On the published maps if EPIWEAVE_DATA is set, else on a simulated one."""
    folder = os.environ.get("EPIWEAVE_DATA")
    for path in (
        [Path(folder, "emap", name) for name in MAPS] if folder else [simulated("emap", 754)]
    ):
        hidden = HiddenTenth(path)
        name = f"{path.name.split('.')[0].split('_')[-1]}, {len(hidden.values)} genes"
        yield compared(name, hidden, "wnn", "KNNImputer", timed(with_scikit_learn))
        for method, setting, call in PCA_METHODS:
            yield compared(name, hidden, method, f"pcaMethods, {setting}", with_pca_methods(call))
        ours, r = hidden.ours("kernel")
        yield Row(f"`impute`, kernel, {name}", ours, remark=f"r {r:.3f}")
    yield Row(f"`crossval`, wnn, {name}", epiweave("crossval", "-i", path))


def imputation_large() -> Iterator[Row]:
    path = simulated("emap", 4457)
    ours = epiweave("impute", "-i", path, "-o", WORK / "full.tsv")
    alone = operation("pearson", read_table(path).to_numpy())[0].seconds
    yield Row(
        "`impute`, wnn, 4457 genes",
        ours,
        remark=f"{ours.seconds / alone:.1f} times its Pearson matrix",
    )
