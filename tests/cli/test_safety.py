"""Bad input, full disks, kills and rival jobs."""

import fcntl
import gzip
import itertools
import os
import random
import resource
import signal
import subprocess
import time

import h5py
import numpy as np
import openpyxl
import pytest
from conftest import PROGRAM, contents, epiweave, write_config


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


@pytest.fixture
def config(screen, tmp_path):
    return write_config(tmp_path / "a.yaml", input=screen / "scores.tsv", output="out")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("binarize.above=5", "most genes with no ones"),
        ("input=nowhere.tsv", "nowhere.tsv: No such file"),
        ("annotations.gaf=/", "Is a directory"),
        ("memory=1MiB", "needs at least"),
        ("network.edge=5", "did you mean network.edges?"),
    ],
)
def test_a_refused_run_leaves_nothing_and_harms_nothing(config, tmp_path, setting, cause):
    assert cause in epiweave("run", config, "--set", setting, status=2).stderr
    assert not (tmp_path / "out").exists()
    epiweave("run", config)
    before = snapshot(tmp_path)
    epiweave("run", config, "--set", setting, status=2)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("room", [100, 300_000, 1_500_000])
def test_a_full_disk_leaves_the_earlier_result(screen, config, tmp_path, room):
    scores = screen / "scores.tsv"
    commands = [["run", config], ["similarity", "-i", scores, "-o", tmp_path / "s.h5"]]
    if room < scores.stat().st_size:
        commands.append(["impute", "-i", scores, "-o", tmp_path / "full.tsv"])
    for command in commands:
        epiweave(*command)
        before = snapshot(tmp_path)
        full = limit(resource.RLIMIT_FSIZE, room)
        assert "too large" in epiweave(*command, status=1, preexec_fn=full).stderr
        after = snapshot(tmp_path)
        assert {p: after[p] for p in after if ".stages" not in p.parts} == {
            p: before[p] for p in before if ".stages" not in p.parts
        }


def test_an_output_never_replaces_an_input(emap, tmp_path):
    scores = tmp_path / "scores.tsv"
    scores.write_text((emap / "scores.tsv").read_text())
    (tmp_path / "link").symlink_to(scores)
    before = snapshot(tmp_path)
    epiweave("impute", "-i", scores, "-o", tmp_path / "link", status=2)
    epiweave("impute", "-i", scores, "-o", tmp_path / "x", "-r", tmp_path / "x", status=2)
    epiweave("simulate", "-o", tmp_path, "--genes", 50, status=2)
    assert snapshot(tmp_path) == before


def test_a_new_run_drops_only_its_own_old_files(config, tmp_path):
    epiweave("run", config)
    (tmp_path / "out/tables/mine.tsv").write_text("notes")
    epiweave("run", config, "--set", "measures=pearson")
    assert (tmp_path / "out/tables/mine.tsv").exists()
    assert not list(tmp_path.glob("out/*/*ochiai*"))


@pytest.mark.parametrize("order", list(itertools.permutations(["run", "sweep", "simulate"])))
def test_commands_that_share_a_folder_keep_each_others_files(config, tmp_path, order):
    out = tmp_path / "out"
    commands = {
        "run": ["run", config],
        "sweep": ["sweep", config, "--set", "seed=[1, 2]"],
        "simulate": ["simulate", "-o", out, "--genes", 50],
    }
    for name in order:
        before = set(snapshot(tmp_path))
        epiweave(*commands[name])
        assert before < set(snapshot(tmp_path))


def test_a_sweep_never_replaces_its_input(screen, tmp_path):
    scores, text = tmp_path / "points.tsv", (screen / "scores.tsv").read_text()
    scores.write_text(text)
    config = write_config(tmp_path / "a.yaml", input=scores, seed=[1, 2], output=".")
    assert "would be replaced" in epiweave("sweep", config, status=2).stderr
    assert scores.read_text() == text


def test_a_second_job_is_turned_away(config, tmp_path):
    (tmp_path / "out").mkdir()
    with open(tmp_path / "out/.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another job" in epiweave("run", config, status=2).stderr


def test_a_file_system_without_locks_works(config, tmp_path):
    source = "#include <errno.h>\nint flock(int f, int o) { errno = ENOLCK; return -1; }"
    shim = tmp_path / "no_locks.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", shim], input=source, text=True)
    epiweave("run", config, env={"LD_PRELOAD": str(shim)})
    assert shim.exists() and "comparison/analyses" in contents(tmp_path / "out/results.h5")


def test_fifty_kills_change_no_result(emap, tmp_path):
    config = write_config(tmp_path / "a.yaml", input=emap / "scores.tsv", impute={}, output="out")
    results = tmp_path / "out/results.h5"
    start = time.monotonic()
    epiweave("run", config)
    duration, unbroken, rng = time.monotonic() - start, contents(results), random.Random(0)
    kills = reuses = 0
    while kills < 50:
        results.unlink(missing_ok=True)
        with subprocess.Popen(
            [PROGRAM, "run", config, "--resume"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as job:
            time.sleep(rng.uniform(0, duration))
            job.send_signal(rng.choice([signal.SIGKILL, signal.SIGTERM]))
        kills += job.returncode < 0
        assert job.returncode <= 0
        assert not results.exists() or contents(results) == unbroken
        if rng.random() < 0.5:
            reuses += "reused" in epiweave("run", config, "--resume").stderr
            assert contents(results) == unbroken
    assert reuses > 0


def test_resuming_reuses_nothing_stale(screen, tmp_path):
    scores = tmp_path / "scores.tsv"
    text = (screen / "scores.tsv").read_text()
    config = write_config(tmp_path / "a.yaml", input=scores, output="out")
    for changed, setting in [(text.replace("-", ""), "seed=1"), (text, "binarize.above=0.03")]:
        scores.write_text(text)
        # This run fails at the fourth matrix, and leaves three behind.
        epiweave("run", config, status=1, preexec_fn=limit(resource.RLIMIT_FSIZE, 2_400_000))
        assert list(tmp_path.glob("out/.stages/*.h5"))
        scores.write_text(changed)
        epiweave("run", config, "--resume", "--set", setting)
        epiweave("run", config, "--set", setting, "--set", f"output={tmp_path / 'fresh'}")
        assert contents(tmp_path / "out/results.h5") == contents(tmp_path / "fresh/results.h5")
    assert "already holds" in epiweave("run", config, "--resume", "--set", setting).stderr


def test_the_memory_budget_holds(tmp_path):
    rng = random.Random(0)
    with open(tmp_path / "tall.tsv", "w") as file:
        print("Gene", *(f"c{j}" for j in range(30)), sep="\t", file=file)
        for i in range(9000):
            print(
                f"r{i}", *(rng.choice(["", *"123456789"]) for _ in range(30)), sep="\t", file=file
            )
    command = [PROGRAM, "similarity", "-i", tmp_path / "tall.tsv", "-o", tmp_path / "out.h5"]
    job = subprocess.Popen([*command, "--measure=pearson", "--memory=160MiB", "--threads=2"])
    _, status, usage = os.wait4(job.pid, 0)
    assert status == 0 and usage.ru_maxrss < 160 * 1024
    assert (tmp_path / "out.h5").stat().st_size > 4 * 9000**2
    # The matrix went out in bands, and each band in pieces.
    with h5py.File(tmp_path / "out.h5") as file:
        sample = file["analyses/rows.pearson/similarity"][::90][:, ::90]
    assert np.allclose(np.diag(sample), 1, atol=1e-5) and sample.shape == (100, 100)
    assert np.allclose(sample, sample.T, atol=1e-5)


def test_damaged_and_endless_files_are_refused(screen, tmp_path):
    whole = gzip.compress((screen / "scores.tsv").read_bytes())
    pairs = "".join(f"a{i}\tb{i}\t1\n" for i in range(100_000)).encode()
    for content, cause in [
        (whole[: len(whole) // 2], "cut off"),
        (whole[:-6] + b"\0" * 6, "damaged"),
        (gzip.compress(b"\n" * 2**24) * 4000, "inflates"),
        (gzip.compress(b"x" * 2**24) * 4000, "line is longer"),
        (pairs, "memory limit"),
        (b"PK\3\4 and no more", "damaged"),
        (b"\x89HDF\r\n\x1a\n and no more", "damaged"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        capped = {"preexec_fn": limit(resource.RLIMIT_AS, 2**31), "timeout": 60}
        message = epiweave("inspect", tmp_path / "bad", "--threads", 2, status=2, **capped).stderr
        assert cause in message and str(tmp_path / "bad") in message


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Table S1"], [], [None, "Gene", "X", "Y"], [None, "A", 0.5], [None, "B", 1, -2]]:
        book.active.append(row)
    book.create_sheet("Empty")
    path = tmp_path / "book.xlsx"
    book.save(path)
    assert "3 listed, from -2 to 1" in epiweave("inspect", path).stdout
    book["Empty"].append(["notes"])
    book.active["C4"] = 44105
    book.active["C4"].number_format = "d-mmm"
    book.save(path)
    assert '"Sheet", "Empty"' in epiweave("inspect", path, status=2).stderr
    message = epiweave("inspect", path, "--sheet", "sheet", status=2).stderr
    assert 'book.xlsx[Sheet]:4: column 3 (X) holds "1-Oct"' in message
