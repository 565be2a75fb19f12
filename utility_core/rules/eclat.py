"""The miner's compiled loops: Eclat over bitsets, and rules from the tree of itemsets that it leaves.

Items are numbered from the rarest. The tree is an array with one row an itemset: row i is item i alone,
and an itemset's children, which add one later item each, lie side by side in the order of that item.
"""

import numpy as np

from utility_core.compiled import compiled

PARENT, ITEM, LOW, HIGH, FIRST_CHILD, CHILDREN = range(6)
OVERFLOW = -1
# An itemset of this many items has more subsets, all frequent, than any limit allows.
DEEPEST = 40


@compiled(inline="always")
def _bits(word: np.uint64) -> np.int64:
    # LLVM knows this sequence, and puts the processor's own instruction in its place.
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@compiled
def _intersect(first: np.ndarray, second: np.ndarray, both: np.ndarray) -> int:
    count = 0
    for word in range(len(both)):
        both[word] = first[word] & second[word]
        count += _bits(both[word])
    return count


@compiled
def _add(tree: np.ndarray, size: int, parent: int, item: int, low: int, high: int) -> None:
    tree[size, PARENT], tree[size, ITEM], tree[size, LOW], tree[size, HIGH] = parent, item, low, high
    if tree[parent, CHILDREN] == 0:
        tree[parent, FIRST_CHILD] = size
    tree[parent, CHILDREN] += 1


@compiled
def grow(
    tree: np.ndarray,
    size: int,
    root: int,
    rows: np.ndarray,
    sure: np.ndarray,
    by_row: tuple[np.ndarray, np.ndarray, np.ndarray],
    items: int,
    planes: int,
    least: int,
    longest: int,
) -> int:
    """Add every frequent itemset whose rarest item is `root`. Gives the tree's new size, or OVERFLOW.

    The bitsets cover only `rows`, those that may hold `root`, which keeps them short on sparse data.
    Plane 0 has the rows that may hold an itemset; plane 1, if cells are unknown, those that surely do.
    """
    starts, row_items, row_sure = by_row
    high, low = np.zeros(items, np.int64), np.zeros(items, np.int64)
    for place in range(len(rows)):
        for cell in range(starts[rows[place] + 1] - 1, starts[rows[place]] - 1, -1):
            if row_items[cell] <= root:
                break
            high[row_items[cell]] += 1
            low[row_items[cell]] += sure[place] and row_sure[cell]
    slot = np.full(items, -1)
    for item in range(root + 1, items):
        if high[item] >= least:
            if size == len(tree):
                return OVERFLOW
            slot[item] = tree[root, CHILDREN]
            _add(tree, size, root, item, low[item], high[item])
            size += 1
    if tree[root, CHILDREN] < 2 or longest == 2:
        return size

    words = (len(rows) + 63) // 64
    sets = np.zeros((tree[root, CHILDREN], planes, words), np.uint64)
    for place in range(len(rows)):
        bit = np.uint64(1) << np.uint64(place & 63)
        for cell in range(starts[rows[place] + 1] - 1, starts[rows[place]] - 1, -1):
            if row_items[cell] <= root:
                break
            if slot[row_items[cell]] >= 0:
                sets[slot[row_items[cell]], 0, place >> 6] |= bit
                if planes == 2 and sure[place] and row_sure[cell]:
                    sets[slot[row_items[cell]], 1, place >> 6] |= bit

    # Depth first. Each level holds an itemset, its children's bitsets, and the next child to extend.
    levels = [sets]
    parents, turn = np.full(DEEPEST, root), np.zeros(DEEPEST, np.int64)
    depth = 0
    while depth >= 0:
        first, siblings = tree[parents[depth], FIRST_CHILD], tree[parents[depth], CHILDREN]
        child = turn[depth]
        if child >= siblings - 1:
            depth -= 1
            continue
        turn[depth] += 1
        if depth + 1 == DEEPEST:
            return OVERFLOW
        if depth + 1 == len(levels):
            levels.append(np.empty_like(sets))
        here, below, node = levels[depth], levels[depth + 1], first + child
        for other in range(child + 1, siblings):
            found = tree[node, CHILDREN]
            may = must = _intersect(here[child, 0], here[other, 0], below[found, 0])
            if may >= least:
                if size == len(tree):
                    return OVERFLOW
                if planes == 2:
                    must = _intersect(here[child, 1], here[other, 1], below[found, 1])
                _add(tree, size, node, tree[first + other, ITEM], must, may)
                size += 1
        if depth + 3 < longest:
            depth += 1
            parents[depth], turn[depth] = node, 0
    return size


@compiled
def _find(tree: np.ndarray, members: np.ndarray, chosen: int) -> int:
    """The itemset of the members whose bit is set in `chosen`. Every subset of a frequent set is there."""
    node = -1
    for place in range(len(members)):
        if not chosen >> place & 1:
            continue
        if node < 0:
            node = members[place]
            continue
        start, stop = tree[node, FIRST_CHILD], tree[node, FIRST_CHILD] + tree[node, CHILDREN] - 1
        while start < stop:
            middle = (start + stop) >> 1
            if tree[middle, ITEM] < members[place]:
                start = middle + 1
            else:
                stop = middle
        node = start
    return node


@compiled
def rules(tree: np.ndarray, needed: np.ndarray, any_consequent: bool, found: np.ndarray) -> int:
    """Fill `found` with the (whole, left, right) of every possible rule. Gives their number, or OVERFLOW.

    `needed[i]` is the count that a rule's itemset must reach when its left side is itemset i.
    """
    count = 0
    path = np.empty(DEEPEST + 2, np.int64)
    waiting = np.empty((len(path) * len(path), 2), np.int64)
    for whole in range(len(tree)):
        start, node = len(path), whole
        while node >= 0:
            start -= 1
            path[start], node = tree[node, ITEM], tree[node, PARENT]
        members = path[start:]
        everything = (1 << len(members)) - 1
        waiting[0, 0], waiting[0, 1], pending = 0, 0, 1
        while pending:
            pending -= 1
            smaller, onward = waiting[pending, 0], waiting[pending, 1]
            for place in range(onward, len(members)):
                right = smaller | 1 << place
                if right == everything:
                    continue
                left = _find(tree, members, everything ^ right)
                # Moving more items to the right only lowers confidence, so a failure ends the branch.
                if tree[whole, HIGH] < needed[left]:
                    continue
                if count == len(found):
                    return OVERFLOW
                found[count, 0], found[count, 1], found[count, 2] = whole, left, _find(tree, members, right)
                count += 1
                if any_consequent:
                    waiting[pending, 0], waiting[pending, 1] = right, place + 1
                    pending += 1
    return count
