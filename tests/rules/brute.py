"""The definitions, one cell at a time: slow, and plainly right. A row is a dict of item to 1, 0 or "?"."""

from fractions import Fraction
from itertools import combinations
from random import Random

from hypothesis import strategies as st

from utility_core.rules.baskets import Baskets
from utility_core.rules.rule import Rule
from utility_core.rules.thresholds import Thresholds

ITEMS = "ABCDE"
WORKED = ["ABCD", "ABC", "ABCDE", "ABC", "ABCE", "AB", "AD", "BDE", "AC", "DE"]


def tables(values=(1, 1, 1, 0, 0, "?"), most=14):
    row = st.fixed_dictionaries({item: st.sampled_from(values) for item in ITEMS})
    # A full row, so that every item exists.
    return st.lists(row, min_size=1, max_size=most).map(lambda rows: [*rows, dict.fromkeys(ITEMS, 1)])


@st.composite
def rules(draw):
    items = draw(st.permutations(ITEMS))[: draw(st.integers(2, 4))]
    cut = draw(st.integers(1, len(items) - 1))
    return Rule.of(items[:cut], items[cut:])


thresholds = st.builds(
    Thresholds.of,
    st.sampled_from(["0.15", "0.2", "0.3", "0.5"]),
    st.sampled_from(["0.3", "0.5", "0.7", "0.8", "1"]),
    st.sampled_from(["0", "0.1"]),
    consequents=st.sampled_from(["one", "any"]),
)


@st.composite
def scenes(draw, most_rules=3):
    """Rows, rules and thresholds. The rules are planted among sparse rows, so that there is work to do."""
    sensitive = draw(st.lists(rules(), min_size=1, max_size=most_rules))
    random = Random(draw(st.integers(0, 2**32)))
    values = random.choice([(1, 0, 0), (1, 0, 0, 0, 0), (1, 1, 0, 0, 0, 0, "?")])
    rows = [{item: random.choice(values) for item in ITEMS} for _ in range(random.randint(3, 24))]
    for rule in sensitive:
        for row in random.sample(rows, len(rows) // 3):
            row.update(dict.fromkeys(rule.items, 1))
    return [*rows, dict.fromkeys(ITEMS, 1)], sensitive, draw(thresholds)


def baskets_of(rows):
    return Baskets.from_lists(
        [[item + "?" * (value == "?") for item, value in row.items() if value != 0] for row in rows]
    )


def lo(rows, items):
    return sum(all(row[item] == 1 for item in items) for row in rows)


def hi(rows, items):
    return sum(all(row[item] != 0 for item in items) for row in rows)


def bounds(rows, rule):
    """minsup, maxsup, minconf, maxconf."""
    low, high = lo(rows, rule.items), hi(rows, rule.items)
    minconf = Fraction(low, hi(rows, rule.left)) if hi(rows, rule.left) else 0
    maxconf = 0 if not high else min(1, Fraction(high, lo(rows, rule.left))) if lo(rows, rule.left) else 1
    return Fraction(low, len(rows)), Fraction(high, len(rows)), minconf, maxconf


def hidden(rows, rule, limits):
    minsup, _, minconf, _ = bounds(rows, rule)
    return minsup < limits.support - limits.margin or minconf < limits.confidence - limits.margin


def subsets(items):
    return [subset for size in range(1, len(items) + 1) for subset in combinations(items, size)]


def possible_rules(rows, limits):
    """Each visible or uncertain rule's text, with its state and bounds."""
    found = {}
    for whole in subsets(ITEMS):
        for right in subsets(whole)[:-1]:
            if (len(right) > 1 and not limits.any_consequent) or len(whole) > (limits.max_items or 9):
                continue
            rule = Rule.of(set(whole) - set(right), right)
            minsup, maxsup, minconf, maxconf = numbers = bounds(rows, rule)
            if maxsup >= limits.support and maxconf >= limits.confidence:
                sure = minsup >= limits.support and minconf >= limits.confidence
                found[str(rule)] = ("visible" if sure else "uncertain", *map(float, numbers))
    return found


def _cr2_steps(rows, rule, limits):
    lacking = [n for n, row in enumerate(rows) if not hi([row], rule.left) and not lo([row], rule.right)]
    trial, steps = [dict(row) for row in rows], []
    for n in sorted(lacking, key=lambda n: -sum(rows[n][item] == 1 for item in rule.left)):
        if hidden(trial, rule, limits):
            break
        steps += [(n, item) for item in rule.left if rows[n][item] == 0]
        trial[n].update({item: "?" for item in rule.left if rows[n][item] == 0})
    return steps if hidden(trial, rule, limits) else []


def hide(rows, sensitive, algorithm, limits):
    """The marks, and the rows afterwards. The stop condition is tested before every step."""
    rows, marks = [dict(row) for row in rows], []
    if algorithm == "gih":
        sensitive = sorted(sensitive, key=lambda r: (-len(r.items), -lo(rows, r.items), r.items))
    for rule in dict.fromkeys(sensitive):
        if algorithm == "cr2":
            for n, item in _cr2_steps(rows, rule, limits):
                rows[n][item] = "?"
                marks.append((n, item))
            continue
        holders = [n for n, row in enumerate(rows) if lo([row], rule.items)]
        for n in sorted(holders, key=lambda n: list(rows[n].values()).count(1)):
            rare = bounds(rows, rule)[0] < limits.support - limits.margin
            if rare if algorithm == "gih" else hidden(rows, rule, limits):
                break
            item = max(rule.items if algorithm == "gih" else rule.right, key=lambda item: lo(rows, [item]))
            rows[n][item] = "?"
            marks.append((n, item))
    return marks, rows
