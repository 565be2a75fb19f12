import pytest

from utility_core.errors import InputError
from utility_core.secret import generator

SECRET = "sixteen letters!"


def draws(secret: str | None, *salt: str) -> tuple[int, ...]:
    return tuple(generator(secret, *salt).integers(2**32, size=4))


def test_a_secret_repeats_its_draws():
    assert draws(SECRET, "digest", "order") == draws(SECRET, "digest", "order")


def test_another_secret_or_salt_gives_other_draws():
    salts = [(), ("a",), ("b",), ("a", "b"), ("b", "a"), ("ab",), ("a\nb",)]
    found = {draws(secret, *salt) for secret in (SECRET, SECRET + "a") for salt in salts}
    assert len(found) == 2 * len(salts)


@pytest.mark.parametrize("secret", [None, ""])
def test_without_a_secret_draws_are_fresh(secret):
    assert draws(secret, "digest") != draws(secret, "digest")


@pytest.mark.parametrize("secret", ["1", SECRET[:-1]])
def test_a_short_secret_is_refused_without_being_quoted(secret):
    with pytest.raises(InputError, match="at least 16 characters") as caught:
        generator(secret)
    assert caught.value.parameters == ("secret",)
    assert SECRET[:-1] not in str(caught.value)
