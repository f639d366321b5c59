"""Girvan-Newman and edge betweenness."""

import json
import os
import random
import time
from collections.abc import Iterator

import h5py
import igraph
import networkit
import numpy as np
import rustworkx

from .harness import DEVICE, WORK, Array, Row, close, epiweave, operation, run, simulated, timed


def replay(group: h5py.Group, weighted: bool = False) -> tuple[float, bool]:
    """igraph's time for a whole run, integrated over a few steps, and whether it agrees at them."""
    removed, scores = group["modules/removed"][:], group["modules/betweenness"][:]
    weights = group["network/weights"][:][group["modules/edge_index"][:]]
    # Most of the time goes to the early removals, so the steps are closer there.
    steps = np.unique((np.linspace(0, 1, 13) ** 1.5 * (len(removed) - 1)).astype(int))
    costs, agrees = [], True
    for step in steps:
        graph = igraph.Graph(removed[step:].tolist())
        start = time.perf_counter()
        theirs = np.array(graph.edge_betweenness()) / (weights[step:] if weighted else 1)
        costs.append(time.perf_counter() - start)
        agrees &= close(np.array([theirs[0], theirs.max()]), np.full(2, scores[step]), 1e-8)
    return float(np.trapezoid(costs, steps)), agrees


def modular(genes: int, edges: int, mixing: float) -> igraph.Graph:
    """Groups of 15 genes, with the share `mixing` of edges between any two genes."""
    rng, chosen = random.Random(1), set[tuple[int, int]]()
    while len(chosen) < edges:
        a = rng.randrange(genes)
        b = rng.randrange(genes) if rng.random() < mixing else a // 15 * 15 + rng.randrange(15)
        if a < b < genes:
            chosen.add((a, b))
    return igraph.Graph(sorted(chosen))


def serial_share(speedup: float) -> str:
    """Karp and Flatt's measure, which also counts uneven loads and contention as serial."""
    cores = len(os.sched_getaffinity(0))
    return f"{(cores / speedup - 1) / (cores - 1):.0%} serial" if cores > 1 else ""


def modules_row(name: str, graph: igraph.Graph, weighted: bool = False) -> Row:
    rng, edges = random.Random(2), WORK / "edges.tsv"
    edges.write_text(
        "".join(f"g{a}\tg{b}\t{rng.uniform(0.2, 0.9):.3f}\n" for a, b in graph.get_edgelist())
    )
    command = ["modules", "-i", edges, "-o", WORK / "out.h5", *(["--weighted"] if weighted else [])]
    ours = epiweave(*command)
    alone = epiweave(*command, "--threads", 1)
    with h5py.File(WORK / "out.h5") as file:
        seconds, agrees = replay(file["analyses/input"], weighted)
    return Row(
        f"`modules`, {name}: {graph.vcount()} genes, {graph.ecount()} edges",
        ours,
        "igraph",
        seconds,
        agrees,
        serial_share(alone.seconds / ours.seconds),
    )


def girvan_newman() -> Iterator[Row]:
    random.seed(0)  # igraph draws from this.
    yield modules_row("small", modular(300, 1000, 0.1))
    yield modules_row("modular", modular(3000, 12_000, 0.1))
    yield modules_row("weighted", modular(3000, 12_000, 0.1), weighted=True)
    yield modules_row("weakly modular", modular(2000, 8000, 0.5))
    yield modules_row("hub-heavy", igraph.Graph.Barabasi(2000, 4))


def girvan_newman_large() -> Iterator[Row]:
    yield modules_row("modular", modular(18_000, 60_000, 0.05))


def study() -> Iterator[Row]:
    scores = simulated("sga", 4457)
    ours = epiweave("run", scores.with_name("study.yaml"))
    results = scores.with_name("results") / "results.h5"
    with h5py.File(results) as file:
        replays = [replay(group) for name, group in file["analyses"].items() if "given" not in name]
    yield Row(
        "`run`, the demo's four networks",
        ours,
        "igraph",
        sum(s for s, _ in replays),
        all(a for _, a in replays),
    )
    yield Row("`partners` in its results", epiweave("partners", results, "SIM00100"))
    yield Row("`simulate`", epiweave("simulate", "-o", WORK / "again"))
    grid = {
        "input": str(simulated("sga", 1000)),
        "network": {"edges": [2000, 4000]},
        "modules": {"max_size": [20, 50]},
    }
    config = WORK / "grid.yaml"
    config.write_text(json.dumps(grid | {"output": "grid"}))
    start = time.perf_counter()
    ours = run("epiweave", "sweep", config, "--device", DEVICE)
    # Once only: a second sweep would have nothing to do.
    ours.seconds = time.perf_counter() - start
    yield Row("`sweep`, 4 points of 1000 genes", ours)


def betweenness() -> Iterator[Row]:
    for genes, count in ((400, 2000), (4000, 20_000)):
        yield betweenness_row(modular(genes, count, 0.15))


def betweenness_row(graph: igraph.Graph) -> Row:
    edges: Array = np.array(graph.get_edgelist())
    ours, answer = operation("betweenness", edges)
    kit, rust = networkit.Graph(graph.vcount()), rustworkx.PyGraph()
    for a, b in graph.get_edgelist():
        kit.addEdge(a, b)
    kit.indexEdges()
    rust.extend_from_edge_list(graph.get_edgelist())
    seconds, expected = timed(graph.edge_betweenness)
    times = {
        "igraph": seconds,
        "NetworKit": timed(lambda: networkit.centrality.Betweenness(kit, False, True).run())[0],
        "rustworkx": timed(lambda: rustworkx.edge_betweenness_centrality(rust, normalized=False))[
            0
        ],
    }
    best = min(times, key=times.__getitem__)
    return Row(
        f"Edge betweenness, {len(edges)} edges",
        ours,
        best,
        times[best],
        close(answer, np.array(expected), 1e-9),
    )
