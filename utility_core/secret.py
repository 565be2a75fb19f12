"""Random draws that only the holder of a secret can repeat."""

import hashlib
import json
from collections.abc import Iterable

import numpy as np

from utility_core.errors import InputError

MIN_SECRET_LENGTH = 16
"""Whoever guesses the secret can repeat the draws and take them off again, and a guess is quick to test."""


def check_secret(secret: str | None) -> None:
    """Refuse a secret that is short enough to guess. None, or an empty one, stands for no secret."""
    if secret and len(secret) < MIN_SECRET_LENGTH:
        raise InputError(
            f"A secret needs at least {MIN_SECRET_LENGTH} characters, or it can be guessed. "
            "Give a longer one, or none to draw afresh each time.",
            "secret",
        )


def generator(secret: str | None, *salt: str) -> np.random.Generator:
    """The same draws for the same secret and salt; with no secret, draws that nobody can repeat.

    Salt with the data's digest and the draws' purpose: noise that two files share cancels out.
    """
    check_secret(secret)
    if not secret:
        return np.random.default_rng()
    key = json.dumps([secret, *salt]).encode()
    return np.random.default_rng(int.from_bytes(hashlib.sha256(key).digest()))


def keyed_hashes(secret: str, purpose: str, texts: Iterable[str]) -> np.ndarray:
    """64 bits of keyed BLAKE2b for each text. Nothing else enters, so another file gets the same."""
    check_secret(secret)
    keyed = hashlib.blake2b(
        key=hashlib.sha256(json.dumps([secret, purpose]).encode()).digest(), digest_size=8
    )

    def digest(text: str) -> bytes:
        state = keyed.copy()
        state.update(text.encode())
        return state.digest()

    return np.frombuffer(b"".join(map(digest, texts)), ">u8").astype(np.uint64)
