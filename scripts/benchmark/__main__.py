"""Prints a Markdown table of epiweave's times beside its peers'. Exits with 1 if answers differ."""

import argparse
import sys
import warnings

from . import graphs, imputation, matrices, operations

USUAL = [
    graphs.girvan_newman,
    graphs.study,
    graphs.betweenness,
    operations.operations,
    matrices.similarity,
    matrices.cluster,
    matrices.reading,
    imputation.imputation,
]
LARGE = [
    imputation.imputation_large,
    graphs.girvan_newman_large,
    matrices.similarity_large,
    matrices.reading_large,
]
CASES = {case.__name__.replace("_", "-"): case for case in USUAL + LARGE}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"default: all of {', '.join(CASES)}")
    names = parser.parse_args().cases or list(CASES)
    if unknown := set(names) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    warnings.simplefilter("ignore", RuntimeWarning)  # Undefined pairs divide by zero.
    print("| Work | Seconds | Peak MiB | Peer | Its seconds | Ratio | Remark |")
    print("| --- | --: | --: | --- | --: | --: | --- |")
    agreed = True
    for name in names:
        for row in CASES[name]():
            print(row, flush=True)
            agreed &= row.agrees
    return 0 if agreed else 1


sys.exit(main())
