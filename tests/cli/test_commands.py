import json
import os
import random
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import xarray
from conftest import EMULATED, contents, epiweave, need, read_matrix, removal_order, write_config
from scipy.cluster.hierarchy import linkage


def test_a_study_writes_every_file(screen):
    results = screen / "results"
    summary = json.loads((results / "summary.json").read_text())
    assert [row["analysis"] for row in summary["clusterings"]][-2:] == [
        "one-square.pearson",
        "given.planted",
    ]
    assert all(row["bhi"] > 3 * row["shuffled_bhi"] for row in summary["clusterings"])
    edges = (results / "tables/one-square.pearson.edges.tsv").read_text().splitlines()
    graph = ElementTree.parse(results / "exports/one-square.pearson.graphml")
    assert len(graph.findall(".//{*}edge")) == len(edges) - 1 == 1800
    assert len([ElementTree.parse(figure) for figure in results.glob("figures/*.svg")]) == 5
    assert not [path for path in results.glob(".*") if path.name != ".files"]


def test_similarity_is_a_short_form_of_run(screen, tmp_path):
    epiweave("similarity", "-i", screen / "scores.tsv", "-o", tmp_path / "out.h5")
    short, whole = contents(tmp_path / "out.h5"), contents(screen / "results/results.h5")
    assert "analyses/one-square.ochiai/similarity" in short
    assert short == {key: whole[key] for key in short}


def test_a_result_file_runs_again_unless_its_input_changed(emap, tmp_path):
    scores = tmp_path / "scores.tsv"
    scores.write_text((emap / "scores.tsv").read_text())
    config = write_config(tmp_path / "a.yaml", input=scores, impute={"folds": 2}, output="first")
    epiweave("run", config)
    first = tmp_path / "first/results.h5"
    epiweave("run", first, "--set", f"output={tmp_path / 'second'}")
    assert contents(first) == contents(tmp_path / "second/results.h5")
    assert "imputation/cross_validation/correlation" in contents(first)
    scores.write_text(scores.read_text() + "\n")
    assert "has changed" in epiweave("run", first, status=2).stderr


def test_the_removal_order_ignores_threads_line_order_and_device(tmp_path):
    rng = random.Random(1)
    lines = [f"g{a}\tg{b}\n" for a in range(40) for b in range(a) if rng.random() < 0.08]
    orders = []
    two_gpus = EMULATED | {"CUDA_VISIBLE_DEVICES": "0,1"}
    for options, env in [
        (["--threads", 1], {}),
        (["--threads", 2], {}),
        (["--device", "cpu:baseline"], {}),
        (["--device", "cuda"], EMULATED),
        (["--device", "cuda"], two_gpus),
    ]:
        rng.shuffle(lines)
        out = tmp_path / "out.h5"
        done = epiweave("modules", "-i", "-", "-o", out, *options, env=env, input="".join(lines))
        orders.append(removal_order(out))
    assert "cuda:0 (emulated), cuda:1 (emulated)" in done.stderr
    assert len(orders[0]) == len(lines) and all(order == orders[0] for order in orders)


def test_the_device_is_explained(screen, tmp_path):
    command = ["similarity", "-i", screen / "scores.tsv", "-o", tmp_path / "out.h5"]
    assert re.search(r"device: cpu .*too small", epiweave(*command).stderr)
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert "no such GPU" in epiweave(*command, "--device", "cuda", env=hidden, status=2).stderr
    assert "only 1" in epiweave(*command, "--device", "cuda:1", env=EMULATED, status=2).stderr


@pytest.mark.parametrize("limit, name", [("baseline", "baseline vectors"), ("avx2", "AVX2")])
def test_a_limit_on_the_instruction_set_holds_to_the_end(screen, tmp_path, limit, name):
    if limit == "avx2" and "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no AVX2")
    out = tmp_path / "out.h5"
    epiweave("similarity", "-i", screen / "scores.tsv", "-o", out, "--device", f"cpu:{limit}")
    with h5py.File(out) as file:
        assert name in str(file.attrs["device"])


def test_threads_stay_within_the_allocation(screen, tmp_path):
    command = ["similarity", "-i", screen / "scores.tsv", "-o", tmp_path / "o.h5", "--threads", 8]
    one = {min(os.sched_getaffinity(0))}
    assert (
        "(1 thread," in epiweave(*command, preexec_fn=lambda: os.sched_setaffinity(0, one)).stderr
    )
    assert "(1 thread," in epiweave(*command, env={"SLURM_CPUS_PER_TASK": "1"}).stderr


def test_impute_writes_text_a_ranking_and_hdf5_that_reads_back(emap, tmp_path):
    text, ranked, stored = tmp_path / "full.txt", tmp_path / "ranked.txt", tmp_path / "full.h5"
    epiweave("impute", "-i", emap / "scores.tsv", "-o", text, "-r", ranked, "-k", 20)
    epiweave("impute", "-i", emap / "scores.tsv", "-o", stored, "-k", 20)
    before, after = read_matrix(emap / "scores.tsv"), read_matrix(text)
    measured = np.isfinite(before[2])
    assert before[:2] == after[:2] and np.array_equal(before[2][measured], after[2][measured])
    assert np.isnan(after[2]).sum() == len(after[0])
    assert ranked.read_text().startswith("Gene A\tGene B\tScore\tWeight\nSIM")
    with h5py.File(stored) as file:
        np.testing.assert_allclose(file["imputation/scores"], after[2], atol=1e-6)
        assert file["imputation/imputed"][:].sum() == (~measured).sum() - len(after[0])
    assert "120 x 120" in epiweave("inspect", stored).stdout


def test_filters_name_what_they_drop(tmp_path):
    text = "Gene\tX\tY\tZ\nA\t1\t2\t3\nB\t1\t\t\nC\t2\t\t5\nD\t3\t1\t\n"
    done = epiweave("impute", "-i", "-", "--min-measured", 2, input=text)
    assert "dropped: B" in done.stderr and "\nB" not in done.stdout


def test_crossval_prints_one_table(emap):
    one = epiweave("crossval", "-i", emap / "scores.tsv").stdout
    assert re.match(r"Estimated correlation = 0\.\d+\nEstimated NRMSE = 0\.\d+\n", one)
    table = epiweave("crossval", "-i", emap / "scores.tsv", "--method", "all", "--folds", 2).stdout
    names = "method zero mean wnn knn lls bpca regression kernel"
    assert [line.split()[0] for line in table.splitlines()] == names.split()
    sweep = epiweave("crossval", "-i", emap / "scores.tsv", "-k", "3,30").stdout
    assert [line.split()[1] for line in sweep.splitlines()] == ["k", "3", "30"]


def test_cluster_matches_scipy_and_reads_back(tmp_path):
    values = np.random.default_rng(0).normal(size=(60, 45)).round(3)
    lines = ["\t".join(["Gene", *(f"c{j}" for j in range(45))])]
    lines += ["\t".join([f"r{i}", *map(str, row)]) for i, row in enumerate(values)]
    epiweave("cluster", "-i", "-", "-o", tmp_path / "t", input="\n".join(lines))
    for suffix, profiles in (("gtr", values), ("atr", values.T)):
        tree = [line.split("\t") for line in (tmp_path / f"t.{suffix}").read_text().splitlines()]
        expected = 1 - linkage(profiles, "average", "correlation")[:, 2]
        np.testing.assert_allclose([float(merge[3]) for merge in tree], expected, atol=1e-5)
    first = (tmp_path / "t.cdt").read_text().splitlines()[3].split("\t")
    assert sorted(map(float, first[4:])) == sorted(values[int(first[0][4:-1])])
    assert "60 x 45" in epiweave("inspect", tmp_path / "t.cdt").stdout


def test_partners_are_the_nearest_profiles(screen):
    results = screen / "results/results.h5"
    with h5py.File(results) as file:
        group = file["analyses/one-square.pearson"]
        genes, gene = group["genes"].asstr()[:], group["modules/members"][0]
        nearest = genes[np.argsort(-group["similarity"][gene])[1:4]]
    shown = epiweave("partners", results, genes[gene].lower(), "--top", 3).stdout
    lines = shown.split(" in one-square.pearson\n")[1].splitlines()
    assert [line.split()[0] for line in lines[1:4]] == list(nearest)
    assert lines[4].startswith("module M1,") and "simulated" in lines[5]
    epiweave("partners", results, "NOSUCH", status=2)


def test_axes_are_labelled_in_h5py_and_xarray(screen):
    path, group = screen / "results/results.h5", "analyses/one-square.pearson"
    with h5py.File(path) as file:
        matrix = file[group]["similarity"]
        assert matrix.dims[0][0].asstr()[2] == matrix.dims[1][0].asstr()[2] == "SIM00003"
        row = matrix[2]
    with xarray.open_dataset(path, group=group, engine="h5netcdf", phony_dims="sort") as data:
        np.testing.assert_array_equal(data.similarity.sel(genes="SIM00003"), row)


def test_r_reads_the_result_file(screen):
    need("Rscript")
    script = """g <- rhdf5::h5read(commandArgs(TRUE), "analyses/one-square.pearson")
        dimnames(g$similarity) <- list(g$other_genes, g$genes)
        cat(round(g$similarity["SIM00003", "SIM00003"], 5), dim(g$network$edges))"""
    command = ["Rscript", "-e", script.replace("\n", ";"), screen / "results/results.h5"]
    assert subprocess.check_output(command, text=True) == "1 2 1800"


@pytest.mark.parametrize("label", ["=1+1", "+SUM(A1)", "@x", "-2+3", "<b>&'\""])
def test_labels_stay_text(emap, tmp_path, label):
    scores = tmp_path / "scores.tsv"
    scores.write_text(re.sub(r"SIM000(\d\d)", label + r"\1", (emap / "scores.tsv").read_text()))
    epiweave("run", write_config(tmp_path / "a.yaml", input=scores, output="out"))
    epiweave("impute", "-i", scores, "-o", tmp_path / "full.tsv", "-r", tmp_path / "ranked.tsv")
    tables = [*tmp_path.glob("out/*/*.tsv"), *tmp_path.glob("out/*/*.gmt")]
    for table in [*tables, tmp_path / "full.tsv", tmp_path / "ranked.tsv"]:
        assert not [c for c in re.split("[\t\n]", table.read_text()) if re.match(r"[=+@]|-2\+", c)]
    graph = ElementTree.parse(tmp_path / "out/exports/rows.pearson.graphml")
    assert label + "01" in {data.text for data in graph.findall(".//{*}data")}
