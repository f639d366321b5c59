"""Timing, inputs and the rows of the table."""

import functools
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")

BUILD = Path(os.environ.get("EPIWEAVE_BUILD", "build"))
DEVICE = os.environ["EPIWEAVE_BENCH_DEVICE"]
_scratch = tempfile.TemporaryDirectory()
WORK = Path(_scratch.name)


@dataclass
class Ours:
    seconds: float
    mebibytes: float
    output: str


@dataclass
class Row:
    work: str
    ours: Ours
    peer: str = ""
    peer_seconds: float | None = None
    agrees: bool = True
    remark: str = ""

    def __str__(self) -> str:
        peer = self.peer_seconds
        cells = [self.work, f"{self.ours.seconds:.3g}", f"{self.ours.mebibytes:.0f}", self.peer]
        cells += (
            [f"{peer:.3g}" if peer < 1000 else f"{peer:.0f}", f"{peer / self.ours.seconds:.1f}x"]
            if peer
            else ["", ""]
        )
        return f"| {' | '.join(cells)} | {self.remark}{'' if self.agrees else ' ANSWERS DIFFER'} |"


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The best of three runs: of one if that is long, and of more while they are short."""
    best, runs = float("inf"), 0
    while runs == 0 or (best < 10 and (runs < 3 or runs * best < 0.3)):
        start = time.perf_counter()
        result = work()
        best, runs = min(best, time.perf_counter() - start), runs + 1
    return best, result


def run(program: str, *arguments: object) -> Ours:
    command = ["/usr/bin/time", "-f", "%M", str(BUILD / program), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return Ours(0, int(done.stderr.split()[-1]) / 1024, done.stdout)


def epiweave(*arguments: object) -> Ours:
    """The whole process, file to file."""
    device = [] if arguments[0] == "partners" else ["--device", DEVICE]
    seconds, ours = timed(lambda: run("epiweave", *arguments, *device))
    return Ours(seconds, ours.mebibytes, ours.output)


def save(values: Array) -> Path:
    with open(WORK / "in.bin", "wb") as file:
        file.write(np.array(values.shape, np.int64).tobytes() + values.astype(float).tobytes())
    return WORK / "in.bin"


def operation(name: str, values: Array) -> tuple[Ours, Array]:
    """One operation, memory to memory, and its answer."""
    ours = run("operations", DEVICE, name, save(values), WORK / "out.bin")
    ours.seconds = float(ours.output.split()[-1])
    return ours, np.fromfile(WORK / "out.bin")


def in_r(values: Array, setup: str, expression: str) -> tuple[float, Array]:
    """Times an R expression of the matrix x, and returns its value."""
    rows, columns = values.shape
    script = f"""suppressMessages({{{setup}}})
        cells <- readBin("{save(values)}", "double", 2 + {values.size})
        x <- matrix(cells[-(1:2)], {rows}, {columns}, byrow = TRUE)
        x[is.nan(x)] <- NA
        seconds <- system.time(y <- {expression})[3]
        writeBin(as.vector(t(y)), "{WORK}/out.bin"); cat("\\n", seconds)"""
    output = subprocess.run(
        ["Rscript", "-"], input=script, capture_output=True, text=True, check=True
    )
    return float(output.stdout.split()[-1]), np.fromfile(WORK / "out.bin")


def close(a: Array, b: Array, tolerance: float = 1e-5) -> bool:
    return bool(np.allclose(a.ravel(), b.ravel(), rtol=tolerance, atol=tolerance, equal_nan=True))


@functools.cache
def simulated(preset: str, genes: int) -> Path:
    folder = WORK / f"{preset}-{genes}"
    run("epiweave", "simulate", "-o", folder, "--preset", preset, "--genes", genes, "--seed", 7)
    return folder / "scores.tsv"


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", index_col=0)


def one_square(table: pd.DataFrame) -> pd.DataFrame:
    genes = table.index.append(table.columns.difference(table.index, sort=False))
    given = table.reindex(index=genes, columns=genes).to_numpy()
    mean = np.where(
        np.isnan(given), given.T, np.where(np.isnan(given.T), given, (given + given.T) / 2)
    )
    return pd.DataFrame(np.nan_to_num(mean), genes, genes)


def random_table(
    path: Path, rows: int, columns: int, missing: float, separator: str = "\t"
) -> Path:
    """Rows in groups of about ten that are alike, to four decimals."""
    rng = np.random.default_rng(0)
    themes = rng.standard_normal((rows // 10, columns), np.float32)
    words = np.array([f"{v / 1e4:.4f}" for v in range(-99_999, 100_000)] + [""], dtype=object)
    with open(path, "w") as file:
        print("Gene", *(f"G{j} ({j})" for j in range(columns)), sep=separator, file=file)
        for i in range(rows):
            scores = 0.3 * themes[rng.integers(len(themes))] + rng.standard_normal(columns)
            cells = np.where(rng.random(columns) < missing, -1, (1e4 * scores).astype(int) + 99_999)
            file.write(f"R{i}{separator}{separator.join(words[cells])}\n")
    return path
