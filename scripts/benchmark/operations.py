"""The backend's operations on matrices, each alone, memory to memory."""

import functools
from collections.abc import Callable, Iterator

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

from .harness import (
    Array,
    Ours,
    Row,
    close,
    in_r,
    one_square,
    operation,
    read_table,
    simulated,
    timed,
)


@functools.cache
def limits() -> tuple[float, float]:
    """The machine's float32 operations and copied bytes a second, as NumPy reaches them."""
    a, b = np.ones((3000, 3000), np.float32), np.ones((3000, 3000), np.float32)
    source, target = np.ones(2**25), np.ones(2**25)
    return 2 * 3000**3 / timed(lambda: a @ b)[0], 2 * source.nbytes / timed(
        lambda: np.copyto(target, source)
    )[0]


def of_gemm_speed(operations: float, ours: Ours) -> str:
    return f"{operations / limits()[0] / ours.seconds:.0%} of GEMM speed"


def of_copy_speed(moved: float, ours: Ours) -> str:
    return f"{moved / limits()[1] / ours.seconds:.0%} of copy speed"


def beside_numpy(
    work: str, name: str, x: Array, peer: Callable[[], Array], share: Callable[[Ours], str]
) -> Row:
    ours, answer = operation(name, x)
    seconds, expected = timed(peer)
    scale = max(1, np.nanmax(np.abs(expected))) if expected.dtype == np.float32 else 1
    agrees = answer.size == expected.size and close(answer / scale, expected / scale)
    return Row(f"{work}, {len(x)} x {len(x)}", ours, "NumPy, SciPy", seconds, agrees, share(ours))


def some_neighbors(n: int) -> tuple[Array, Array]:
    """As in tests/bench: each row's neighbours, and their weights."""
    k = np.arange(1, 51)
    return (np.arange(n)[:, None] + 7 * k) % n, (1 / k).astype(np.float32)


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


def measure_rows(n: int) -> Iterator[Row]:
    square = one_square(read_table(simulated("sga", n))).to_numpy(copy=True)
    ours, answer = operation("ochiai", square)
    ones = (np.abs(square) > 0.08).astype(np.float32)
    share = of_copy_speed(12 * n * n, ours)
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
    share = of_gemm_speed(operations, ours)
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
    share = of_gemm_speed(5 * n**3, ours)
    yield Row(
        f"Pearson, 30% missing, {n} x {n}", ours, best, times[best], close(answer, expected), share
    )


def reading_rows(n: int) -> Iterator[Row]:
    """What is asked of a Pearson matrix once it is there."""
    x = np.nan_to_num(read_table(simulated("emap", n)).to_numpy())
    matrix = operation("pearson", x)[1].astype(np.float32).reshape(n, n)
    above = np.triu(np.ones((n, n), bool), 1)

    def survey() -> Array:
        values = matrix[above]
        return np.array([values.mean(dtype=float), values.var(dtype=float), np.median(values)])

    def candidates() -> Array:
        return np.argwhere((matrix >= np.float32(0.2)) & above)

    def nearest() -> Array:
        best = np.take_along_axis(matrix, np.argpartition(matrix, -51)[:, -51:], 1)
        return np.sort(best)[:, -2::-1]

    def rescore() -> Array:
        z = x - x.mean(axis=1, keepdims=True)
        z /= np.linalg.norm(z, axis=1, keepdims=True)
        return np.stack([np.vecdot(z, z[other]) for other in some_neighbors(n)[0].T[:5]], 1)

    for work, peer, bytes_per_cell in [
        ("Moments and median", survey, 4),
        ("Pairs above a floor", candidates, 2),
        ("The 50 nearest genes", nearest, 4),
        ("Five pairs a gene in float64", rescore, 48),
    ]:
        share = functools.partial(of_copy_speed, bytes_per_cell * n * n)
        yield beside_numpy(work, peer.__name__, x, peer, share)
    share = functools.partial(of_gemm_speed, n**3)
    yield beside_numpy("Spearman", "spearman", x, lambda: np.corrcoef(rankdata(x, axis=1)), share)


def algebra_rows(n: int) -> Iterator[Row]:
    """What the imputers are built from."""
    gapped = read_table(simulated("emap", n)).to_numpy(np.float32)
    measured = np.isfinite(gapped)
    x = np.ascontiguousarray(np.nan_to_num(gapped))
    y, mask = x.T.copy(), measured.astype(np.float32)
    neighbors, weights = some_neighbors(n)
    graph = csr_array((np.tile(weights, n), neighbors.ravel(), 50 * np.arange(n + 1)))

    def local_fits() -> Array:
        fitted = np.empty_like(x)
        for i in range(n):
            basis = x[neighbors[i]] * weights[:, None]
            design = basis.compress(measured[i], axis=1)
            normal = design @ design.T
            normal += np.eye(50, dtype=np.float32) * normal.trace() / 50
            fitted[i] = np.linalg.solve(normal, basis @ x[i]) @ basis
        return fitted

    rows: list[tuple[str, str, Callable[[], Array], Callable[[float, Ours], str], float]] = [
        ("A product", "multiply", lambda: x @ y, of_gemm_speed, 2 * n),
        ("2 x y + 3 x, cell by cell", "combine", lambda: 2 * x * y + 3 * x, of_copy_speed, 12),
        (
            "A dot product in float64",
            "dot",
            lambda: np.einsum("ij,ij", x, y, dtype=float),
            of_copy_speed,
            8,
        ),
        (
            "Sums over 50 neighbours",
            "weighted-sums",
            lambda: (graph @ x, graph @ mask)[0],
            of_gemm_speed,
            150,
        ),
        (
            "Fits on 50 neighbours",
            "local-fits",
            local_fits,
            of_gemm_speed,
            50 * 50 * measured.mean(),
        ),
    ]
    for work, name, peer, share, per_cell in rows:
        yield beside_numpy(work, name, gapped, peer, functools.partial(share, per_cell * n * n))


def operations() -> Iterator[Row]:
    for genes in (754, 4457):
        for rows in (measure_rows, reading_rows, algebra_rows):
            yield from rows(genes)
