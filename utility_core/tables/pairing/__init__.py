"""Which row of a release is which row of the original."""

from utility_core.tables.pairing.choose import Pairing, pair

__all__ = ["Pairing", "pair"]
