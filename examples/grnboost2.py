"""A method as a command: GRNBoost2, from the rustscenic package. It does not import grnbench."""

import sys
from pathlib import Path

import pandas as pd
import rustscenic.grn

expression, regulators, output, seed = sys.argv[1:]
table = pd.read_csv(expression, sep="\t", converters={"gene": str}, keep_default_na=False).set_index("gene").T
edges = rustscenic.grn.infer(table, Path(regulators).read_text().splitlines(), seed=int(seed))
edges.to_csv(output, sep="\t", index=False)
