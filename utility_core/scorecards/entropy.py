"""How much uncertainty about a true value is left once its released value is known."""

import numpy as np
from scipy.stats import entropy, rankdata


def uncertainty(true: np.ndarray, released: np.ndarray) -> tuple[float, float]:
    """H(X|X′) and H(X) in bits, from two columns of small codes."""
    width = int(released.max()) + 1
    joint = np.bincount(true.astype(np.int64) * width + released, minlength=(int(true.max()) + 1) * width)
    joint = joint.reshape(-1, width)
    seen = joint[:, joint.any(axis=0)]
    left = seen.sum(axis=0) @ entropy(seen, base=2, axis=0) / len(true)
    return float(left), float(entropy(joint.sum(axis=1), base=2))


def deciles(values: np.ndarray) -> np.ndarray:
    """Ten bins of equal frequency, as near as ties allow: equal values share a bin."""
    return ((rankdata(values) - 0.5) * 10 / len(values)).astype(np.int64)
