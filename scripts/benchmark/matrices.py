"""Similarity, clustering and reading."""

import functools
import gzip
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from .harness import (
    WORK,
    Array,
    Ours,
    Row,
    close,
    epiweave,
    in_r,
    one_square,
    operation,
    random_table,
    read_table,
    simulated,
    timed,
)

CUT = 0.080025  # No score, and no mean of two, equals it.


@functools.cache
def limits() -> tuple[float, float]:
    """The machine's float32 operations and copied bytes a second, as NumPy reaches them."""
    a, b = np.ones((3000, 3000), np.float32), np.ones((3000, 3000), np.float32)
    source, target = np.ones(2**25), np.ones(2**25)
    return 2 * 3000**3 / timed(lambda: a @ b)[0], 2 * source.nbytes / timed(
        lambda: np.copyto(target, source)
    )[0]


def ochiai(x: Array, cut: float) -> Array:
    ones = (np.abs(x) > cut).astype(np.float32)
    counts = ones.sum(axis=1)
    result: Array = ones @ ones.T / np.sqrt(np.outer(counts, counts))
    return result


def masked_pearson(x: Array) -> Array:
    mask, z = np.isfinite(x).astype(float), np.nan_to_num(x)
    count, sums = mask @ mask.T, z @ mask.T
    spread = count * ((z * z) @ mask.T) - sums**2
    result: Array = (count * (z @ z.T) - sums * sums.T) / np.sqrt(spread * spread.T)
    return result


def kernel_rows(n: int) -> Iterator[Row]:
    flops, bandwidth = limits()
    square = one_square(read_table(simulated("sga", n))).to_numpy(copy=True)
    ours, answer = operation("ochiai", square)
    ones = (np.abs(square) > 0.08).astype(np.float32)
    share = f"{12 * n * n / bandwidth / ours.seconds:.0%} of copy speed"
    yield Row(
        f"A binary measure, {n} x {n}",
        ours,
        "NumPy float32 GEMM",
        timed(lambda: ones @ ones.T)[0],
        close(answer, ochiai(square, 0.08)),
        share,
    )

    ours, answer = operation("pearson", square)
    seconds, expected = timed(lambda: np.corrcoef(square))
    queries = n * 1711 // 4457  # Products with an array-only profile end after the queries.
    operations = queries**2 * n + (n * n - queries**2) * queries
    share = f"{operations / flops / ours.seconds:.0%} of GEMM speed"
    yield Row(
        f"Pearson, dense one-square {n} x {n}",
        ours,
        "numpy.corrcoef",
        seconds,
        close(answer, expected),
        share,
    )

    ours, answer = operation("linkage", square)
    seconds, tree = timed(
        lambda: linkage(squareform(1 - np.corrcoef(square), checks=False), "average")
    )
    yield Row(
        f"Average linkage with its distances, {n} genes",
        ours,
        "NumPy, SciPy",
        seconds,
        close(answer, 1 - tree[:, 2], 1e-3),
    )

    gapped = read_table(simulated("emap", n)).to_numpy()
    ours, answer = operation("pearson", gapped)
    seconds, expected = timed(lambda: masked_pearson(gapped))
    times = {"masked NumPy GEMMs": seconds}
    if n < 2000:  # WGCNA loops over pairs, so it falls further behind on a larger matrix.
        times["WGCNA"] = in_r(
            gapped, "library(WGCNA)", 'WGCNA::cor(x, use = "p", nThreads = parallel::detectCores())'
        )[0]
    best = min(times, key=times.__getitem__)
    share = f"{5 * n**3 / flops / ours.seconds:.0%} of GEMM speed"
    yield Row(
        f"Pearson, 30% missing, {n} x {n}", ours, best, times[best], close(answer, expected), share
    )


def kernels() -> Iterator[Row]:
    for genes in (754, 4457):
        yield from kernel_rows(genes)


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
    yield Row(
        "`cluster`, 1711 x 3885",
        epiweave("cluster", "-i", simulated("sga", 4457), "-o", WORK / "tree"),
    )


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
