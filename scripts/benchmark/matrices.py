"""Similarity, clustering and reading, file to file."""

import functools
import gzip
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from .harness import (
    WORK,
    Array,
    Ours,
    Row,
    close,
    epiweave,
    one_square,
    random_table,
    read_table,
    simulated,
    timed,
)
from .operations import masked_pearson

CUT = 0.080025  # No score, and no mean of two, equals it.


def similarity_with_numpy(path: Path, edges: int) -> dict[str, int]:
    square = one_square(read_table(path)).to_numpy()
    ones = (np.abs(square) > CUT).astype(np.float32)
    shared, p = ones @ ones.T, ones.sum(axis=1)[:, None]
    p[p == 0] = np.nan
    counts = {}
    with h5py.File(WORK / "peer.h5", "w") as file:
        for name, matrix in [
            ("braun-blanquet", shared / np.maximum(p, p.T)),
            ("maryland-bridge", (shared / p + shared / p.T) / 2),
            ("ochiai", shared / np.sqrt(p * p.T)),
            ("pearson", np.corrcoef(square).astype(np.float32)),
        ]:
            file[name] = matrix
            upper = np.triu(np.nan_to_num(matrix), 1)
            counts[name] = len(np.argwhere(upper >= np.partition(upper, -edges, axis=None)[-edges]))
    return counts


def run_similarity(path: Path, *options: object) -> Ours:
    return epiweave("similarity", "-i", path, "-o", WORK / "out.h5", *options)


def similarity() -> Iterator[Row]:
    for genes in (754, 4457):
        path = simulated("sga", genes)
        ours = run_similarity(path, f"--above={CUT}", f"--below=-{CUT}", "--edges", 4 * genes)
        seconds, counts = timed(functools.partial(similarity_with_numpy, path, 4 * genes))
        with h5py.File(WORK / "out.h5") as file, h5py.File(WORK / "peer.h5") as peer:
            agrees = all(
                close(file[f"analyses/one-square.{name}/similarity"][:], peer[name][:])
                for name in counts
            )
        yield Row(
            f"`similarity`, four measures, dense, {genes} genes",
            ours,
            "pandas, NumPy, h5py",
            seconds,
            agrees,
        )


def cluster_with_scipy(path: Path) -> Array:
    """Writes the table in the order of its two trees, and returns the row tree's similarities."""
    table = read_table(path)
    rows, columns = (
        linkage(squareform(1 - np.nan_to_num(masked_pearson(x)), checks=False), "average")
        for x in (table.to_numpy(), table.to_numpy().T)
    )
    table.iloc[leaves_list(rows), leaves_list(columns)].to_csv(WORK / "peer.cdt", sep="\t")
    heights: Array = 1 - rows[:, 2]
    return heights


def cluster() -> Iterator[Row]:
    for genes in (754, 4457):
        path = simulated("sga", genes)
        ours = epiweave("cluster", "-i", path, "-o", WORK / "tree")
        seconds, expected = timed(functools.partial(cluster_with_scipy, path))
        agrees = close(np.loadtxt(WORK / "tree.gtr", usecols=3), expected, 1e-3)
        yield Row(f"`cluster`, {genes} genes", ours, "pandas, NumPy, SciPy", seconds, agrees)


def raw_sga(queries: int) -> Path:
    scores = np.random.default_rng(0).normal(0, 0.1, (3885, 9))
    numbers = ("\t".join(f"{v:.4f}" for v in row) for row in scores)
    lines = "".join(f"@\tYA{a:04}C\tARR{a}\t{row}\n" for a, row in enumerate(numbers)).encode()

    def member(query: int) -> bytes:
        return gzip.compress(lines.replace(b"@", f"YQ{query:04}W\tQRY{query}".encode()), 1)

    with open(WORK / "raw.txt.gz", "wb") as file, ThreadPoolExecutor(4) as pool:
        file.writelines(pool.map(member, range(queries)))
    return WORK / "raw.txt.gz"


def reading() -> Iterator[Row]:
    for queries in (171, 1711):
        path = raw_sga(queries)
        ours = epiweave("inspect", path, "--transform", "rows")
        seconds, table = timed(functools.partial(pd.read_csv, path, sep="\t", header=None))
        yield Row(
            f"`inspect`, raw SGA, {len(table)} lines, gzipped",
            ours,
            "pandas.read_csv",
            seconds,
            f"{len(table)} listed" in ours.output,
        )
    path = random_table(WORK / "depmap.csv", 1178, 17_916, 0.02, ",")
    ours = epiweave("inspect", path)
    seconds, table = timed(lambda: pd.read_csv(path, index_col=0))
    yield Row(
        "`inspect`, CSV of 1178 x 17,916",
        ours,
        "pandas.read_csv",
        seconds,
        f"{table.count().sum()} listed" in ours.output,
    )


def reading_large() -> Iterator[Row]:
    yield Row(
        "`inspect`, CSV of 11,780 x 17,916",
        epiweave("inspect", random_table(WORK / "depmap.csv", 11_780, 17_916, 0.02, ",")),
    )
    yield Row(
        "`inspect`, raw SGA, 66 million lines, gzipped",
        epiweave("inspect", raw_sga(17_110), "--transform", "rows"),
    )


def similarity_large() -> Iterator[Row]:
    for genes, memory, more in ((18_000, 1, []), (45_000, 4, ["--no-matrix"])):
        path = random_table(WORK / "tall.tsv", genes, 1200, 0.05)
        ours = run_similarity(path, "--measure", "pearson", f"--memory={memory}GiB", *more)
        yield Row(
            f"`similarity`, Pearson, {genes} x 1200, 5% missing",
            ours,
            agrees=ours.mebibytes < 1024 * memory,
            remark=" ".join([f"--memory {memory}GiB", *more]),
        )
