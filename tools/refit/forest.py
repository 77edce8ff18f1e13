"""Fits boosted trees and writes them in the form that `select/forest.rs` reads."""

import struct
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from labels import Floats

Rows = NDArray[np.uint8]
TREES = 112
DEPTH = 6
LEAF_UNIT = 2048
PARAMETERS = {
    "objective": "cross_entropy",
    "max_depth": DEPTH,
    "num_leaves": 40,
    "learning_rate": 0.08,
    "feature_fraction": 0.3,
    "min_sum_hessian_in_leaf": 30,
    "lambda_l2": 200,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": 1,
    "verbose": -1,
}


def fit(rows: Rows, labels: Floats, weights: Floats) -> bytes:
    data = lightgbm.Dataset(rows.astype(np.float32), labels, weight=weights / weights.mean())
    model = lightgbm.train(PARAMETERS, data, num_boost_round=TREES)
    return b"".join(pack(tree["tree_structure"]) for tree in model.dump_model()["tree_info"])


def pack(root: dict[str, Any]) -> bytes:
    """Pads the tree to full depth with splits that always go left."""
    splits = bytearray(2)
    level = [root]
    for _ in range(DEPTH):
        for node in level:
            splits += bytes([node.get("split_feature", 0), int(node.get("threshold", 255))])
        level = [node.get(side, node) for node in level for side in ("left_child", "right_child")]
    leaves = (round(leaf["leaf_value"] * LEAF_UNIT) for leaf in level)
    return bytes(splits) + struct.pack(f"<{len(level)}h", *leaves)
