"""An invented shop's baskets, with rules planted in them."""

import numpy as np

from utility_core.rules.baskets import ONE, Baskets

EXAMPLE_NAME = "Example shop (invented)"
EXAMPLE_THRESHOLDS = (0.03, 0.6, 0.01)
"""Support, confidence and margin at which every planted rule is found."""
EXAMPLE_SECRETS = (
    "folic acid, unscented lotion => pregnancy vitamins",
    "sugar-free sweets, sweetener => glucose strips",
    "nappies => wet wipes",
)

_EVERYDAY = {
    "apples": 0.16, "bananas": 0.2, "beer": 0.1, "bread": 0.3, "butter": 0.1, "cereal": 0.04,
    "cheese": 0.14, "chocolate": 0.12, "coffee": 0.1, "crisps": 0.08, "eggs": 0.18, "folic acid": 0.01,
    "ginger tea": 0.03, "glucose strips": 0.005, "jam": 0.03, "milk": 0.3, "nappies": 0.03,
    "painkillers": 0.05, "parmesan": 0.03, "pasta": 0.07, "pizza": 0.06, "pregnancy vitamins": 0.005,
    "sugar-free sweets": 0.02, "sweetener": 0.03, "tomato sauce": 0.05, "unscented lotion": 0.03,
    "wet wipes": 0.03, "wine": 0.09,
}  # fmt: skip

PLANTED = (
    # (left side, right side, share of baskets given the left side, share of those given the right side)
    (("folic acid", "unscented lotion"), "pregnancy vitamins", 0.06, 0.85),
    (("sugar-free sweets", "sweetener"), "glucose strips", 0.05, 0.8),
    (("nappies",), "wet wipes", 0.09, 0.85),
    (("crisps", "pizza"), "beer", 0.06, 0.8),
    (("pasta", "tomato sauce"), "parmesan", 0.1, 0.75),
    (("butter", "jam"), "bread", 0.07, 0.85),
    (("cereal",), "milk", 0.12, 0.85),
)


def example_baskets(count: int = 10_000, seed: int = 7) -> Baskets:
    random = np.random.default_rng(seed)
    holds = {name: random.random(count) < share for name, share in _EVERYDAY.items()}
    for left, right, share, strength in PLANTED:
        chosen = random.random(count) < share
        for name in left:
            holds[name] |= chosen
        holds[right] |= chosen & (random.random(count) < strength)
    holds["bread"] |= ~np.any(list(holds.values()), axis=0)
    codes, rows = np.nonzero(list(holds.values()))
    return Baskets.from_cells(count, rows, codes, [(name, ONE) for name in holds])
