"""A key that links rows makes the set of rows the thing to hide."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from tests.anonymization.tables import original_of
from tests.disclosure.tables import found, loaded, shuffled
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.disclosure.wording import protection_sentence
from utility_core.serialise import defined

KNOWN = ["age", "sex", "admitted"]


def histories(people=150, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "patient": [f"P{n}" for n in random.choice(np.arange(10_000, 99_999), people, replace=False)],
            "age": random.integers(20, 60, people),
            "sex": random.choice(["F", "M"], people),
        }
    )
    frame = frame.loc[frame.index.repeat(random.integers(1, 5, people))].reset_index(drop=True)
    days = np.datetime64("2023-01-01") + random.integers(0, 700, len(frame))
    return frame.assign(admitted=days.astype(str), cost=random.normal(900, 99, len(frame)).round(2))


def coarse(frame):
    decade = frame["age"] // 20 * 20
    return frame.assign(age=[f"{a}-{a + 19}" for a in decade], admitted=frame["admitted"].str[:4])


def sets_of_rows(frame, key="patient", known=KNOWN):
    rows = (frame.loc[places, known].astype(str) for places in frame.groupby(key).groups.values())
    return Counter(tuple(sorted(map(tuple, own.to_numpy()))) for own in rows)


@pytest.mark.parametrize("seed", range(4))
def test_k_linked_and_the_people_who_are_alone_agree_with_brute_force(seed):
    frame = histories(60 * (1 + seed), seed)
    known = KNOWN[seed % 2 :]
    release = shuffled(coarse(frame))
    risk, sets = loaded(release, frame, known, person="patient"), sets_of_rows(release, known=known)
    assert risk.k_linked == min(sets.values()) < risk.k
    alone, finding = sum(count == 1 for count in sets.values()), found(risk, "linked_records")
    assert finding.severity == "caution"
    assert finding.people == (alone or sum(count for count in sets.values() if count < risk.k))
    assert "looks like" not in protection_sentence(risk)


def test_it_is_a_stop_where_a_k_was_asked_for_and_goes_with_the_key():
    original = original_of(histories(), KNOWN, person="patient")
    made = make_release(original, make_method("mondrian", k=5))
    finding = found(made.risk, "linked_records")
    assert (finding.severity, finding.people) == ("stop", [*sets_of_rows(made.table.frame).values()].count(1))
    mended = original.with_roles(**vars(finding.remedy.apply(original.roles)))
    risk = make_release(mended, make_method("mondrian", k=5)).risk
    assert (defined(risk.k_linked), found(risk, "linked_records")) == (None, None)


def test_people_with_like_sets_of_rows_raise_nothing():
    frame = {"who": list("aabbccdd"), "sex": list("FFFFMMMM"), "year": [1, 2, 2, 1] * 2}
    risk = loaded(frame, frame, ["sex", "year"], person="who")
    assert (risk.k, risk.k_linked, found(risk, "linked_records")) == (2, 2, None)


def test_a_pseudonym_under_another_name_links_rows_too():
    frame = histories()
    release = coarse(frame).assign(token=[f"z{n}q" for n in pd.factorize(frame["patient"])[0]])
    risk = loaded(release.drop(columns="patient"), frame, KNOWN, person="patient")
    assert found(risk, "linked_records").people == [*sets_of_rows(release).values()].count(1)


def test_shifted_dates_still_give_people_away_by_the_gaps_between_them():
    frame = histories()
    who, days = pd.factorize(frame["patient"])[0], pd.to_datetime(frame["admitted"])
    shift = pd.to_timedelta(np.random.default_rng(1).integers(-180, 180, 150)[who], "D")
    release = frame.assign(patient=[f"z{n}q" for n in who], admitted=(days + shift).astype(str))
    risk = loaded(release, frame, KNOWN, person="patient")
    gaps = sets_of_rows(frame.assign(admitted=days - days.groupby(who).transform("min")))
    assert found(risk, "linked_records").people == [*gaps.values()].count(1)
    assert "identifier" not in [stop.code for stop in risk.stops]


@pytest.mark.slow
def test_a_blank_that_another_row_of_the_person_fills_is_derivable():
    frame = histories()
    release = coarse(frame)
    release.loc[frame.index[frame.duplicated("patient")][:1], "sex"] = "*"
    finding = found(loaded(release, frame, KNOWN, person="patient"), "derivable")
    assert (finding.severity, finding.columns, finding.people) == ("stop", ("sex", "patient"), 1)
    assert found(loaded(coarse(frame), frame, KNOWN, person="patient"), "derivable") is None


def test_an_answer_that_only_women_give_settles_a_blanked_sex():
    random = np.random.default_rng(0)
    sex = random.choice(["f", "m"], 900, p=[0.7, 0.3])
    asked = (sex == "f") & (random.random(900) < 0.3)
    frame = pd.DataFrame({"age": random.integers(20, 30, 900), "sex": sex})
    frame["births"] = np.where(asked, random.integers(0, 4, 900).astype(str), "")
    blanked = random.random(900) < 0.1
    release = frame.assign(sex=np.where(blanked, "*", sex))
    finding = found(loaded(release, frame, ["age", "sex"]), "derivable")
    assert (finding.columns, finding.people) == (("sex", "births"), (asked & blanked).sum())
    unrelated = {"births": random.permutation(frame["births"])}
    risk = loaded(release.assign(**unrelated), frame.assign(**unrelated), ["age", "sex"])
    assert found(risk, "derivable") is None
