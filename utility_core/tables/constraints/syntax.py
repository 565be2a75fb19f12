"""The language of constraints and derived columns, from text to a tree. Nothing here is run as Python."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from utility_core.errors import InputError

COMPARISONS = ("==", "!=", "<=", ">=", "<", ">")
_WORDS = ("if", "then", "and", "or", "not", "in", "decides")
_SYNONYMS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "−": "-"}
_NAME = r"[^\W\d]\w*"
_TOKENS = {
    "quoted": r"`(?:[^`]|``)*`",
    "text": r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|[‘“][^’”]*[’”]""",
    "set": r"\{[^}]*\}",
    "date": r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?",
    "number": r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
    "word": _NAME,
    "sign": r"\.\.|[=!<>]=|<>|[-+*/<>=(),≠≤≥−]",
}
_MOST_OPERATORS = 200
"""Keeps the tree shallow enough to be walked by recursion."""


@dataclass(frozen=True)
class Node:
    """An operator with its operands, or a leaf: a "column", a "number" or a "text", with its `text`.

    `if a then b` is held as `not a or b`, `x in 1..5` as two comparisons, and `-x` as `0 - x`.
    """

    op: str
    operands: tuple["Node", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.text for node in self.walk() if node.op == "column"))


def parse(text: str, columns: Iterable[str], resolve: Callable[[str], str]) -> Node:
    """`columns` may be written without backticks. `resolve` gives a name's own spelling, or raises."""
    parser = _Parser(list(_tokens(text, columns)), resolve)
    try:
        tree = parser.implication()
        parser.expect("end", "'and', 'or' or the end")
        if sum(bool(node.operands) for node in tree.walk()) <= _MOST_OPERATORS:
            return tree
    except RecursionError:
        pass
    raise InputError("It is too long. Split it into several.")


def solved_for(equation: Node, name: str) -> Node | None:
    """What a column comes to, if it stands once in an equation, and under nothing but + and -."""
    if equation.op != "==" or sum(node == Node("column", text=name) for node in equation.walk()) != 1:
        return None
    side, rest = equation.operands if name in equation.operands[0].columns else equation.operands[::-1]
    while side.op in ("+", "-"):
        first, second = side.operands
        if name in first.columns:
            side, rest = first, Node("-" if side.op == "+" else "+", (rest, second))
        else:
            side, rest = second, Node("-", (rest, first) if side.op == "+" else (first, rest))
    return rest if side.op == "column" and rest.op != "text" else None


def name_text(name: str) -> str:
    """A column's name as the language writes it."""
    plain = re.fullmatch(_NAME, name) and name.lower() not in (*_WORDS, "missing")
    return name if plain else "`" + name.replace("`", "``") + "`"


def literal_text(label: str) -> str:
    plain = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", label)
    return label if plain else "'" + label.replace("'", "''") + "'"


def _tokens(text: str, columns: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each as its kind and its text. A keyword or a sign is its own kind."""
    unusual = (name for name in columns if not re.fullmatch(_NAME, name) and re.search(r"[^\W\d]", name))
    known = "|".join(map(re.escape, sorted(unusual, key=len, reverse=True))) or "(?!)"
    kinds = {"column": rf"(?i:{known})(?!\w)", **_TOKENS, "other": r"\S"}
    for found in re.finditer("|".join(f"(?P<{kind}>{form})" for kind, form in kinds.items()), text):
        kind, token = str(found.lastgroup), found[0]
        if kind == "other":
            fault = "is never closed" if token in "'\"`{" else "is no part of the language"
            raise InputError(f"The {token} at place {found.start() + 1} {fault}.")
        if kind in ("quoted", "text"):
            yield "column" if kind == "quoted" else kind, token[1:-1].replace(token[0] * 2, token[0])
        elif kind == "word":
            yield token.lower() if token.lower() in _WORDS else "column", token
        else:
            yield _SYNONYMS.get(token, token) if kind == "sign" else kind, token


class _Parser:
    """Recursive descent, with a method for each level of precedence from the loosest."""

    def __init__(self, tokens: list[tuple[str, str]], resolve: Callable[[str], str]) -> None:
        self._ahead, self._resolve = [("end", ""), ("end", ""), *reversed(tokens)], resolve

    def _at(self, *kinds: str) -> bool:
        return self._ahead[-1][0] in kinds

    def _take(self, *kinds: str) -> str | None:
        return self._ahead.pop()[0] if self._at(*kinds) else None

    def expect(self, kind: str, wanted: str = "") -> str:
        if not self._at(kind):
            place = "at the end" if self._at("end") else f"in place of '{self._ahead[-1][1]}'"
            raise InputError(f"It needs {wanted or repr(kind)} {place}.")
        return self._ahead.pop()[1]

    def _chain(self, operand: Callable[[], Node], *operators: str) -> Node:
        tree = operand()
        while operator := self._take(*operators):
            tree = Node(operator, (tree, operand()))
        return tree

    def implication(self) -> Node:
        if not self._take("if"):
            return self._chain(lambda: self._chain(self._negation, "and"), "or")
        condition = self.implication()
        self.expect("then")
        return Node("or", (Node("not", (condition,)), self.implication()))

    def _negation(self) -> Node:
        return Node("not", (self._negation(),)) if self._take("not") else self._comparison()

    def _comparison(self) -> Node:
        left = self._sum()
        if left.op == "column" and self._take("decides"):
            return Node("decides", (left, self._column()))
        if self._take("not"):
            self.expect("in")
            return Node("not", (self._membership(left),))
        if self._take("in"):
            return self._membership(left)
        tree = None
        while operator := self._take(*COMPARISONS):
            link = Node(operator, (left, left := self._sum()))
            tree = Node("and", (tree, link)) if tree else link
        return tree or left

    def _membership(self, subject: Node) -> Node:
        if self._at("set"):
            labels = (label.strip() for label in self.expect("set")[1:-1].split(","))
            listed = [Node("text", text=re.sub(r"""^(['"])(.*)\1$""", r"\2", label)) for label in labels]
            return Node("in", (subject, *listed))
        if self._take("("):
            listed = [self._literal()]
            while self._take(","):
                listed.append(self._literal())
            self.expect(")")
            return Node("in", (subject, *listed))
        ends = [] if self._at("..") else [Node(">=", (subject, self._literal()))]
        self.expect("..", "a list such as (1, 2) or a range such as 0..120")
        if not ends or self._at("number", "text", "date", "-", "+"):
            ends.append(Node("<=", (subject, self._literal())))
        return Node("and", tuple(ends)) if len(ends) > 1 else ends[0]

    def _sum(self) -> Node:
        return self._chain(lambda: self._chain(self._term, "*", "/"), "+", "-")

    def _term(self) -> Node:
        if self._at("-", "+") and self._ahead[-2][0] != "number":
            return Node(self._ahead.pop()[0], (Node("number", text="0"), self._term()))
        if self._take("("):
            tree = self.implication()
            self.expect(")")
            return tree
        if not self._at("column"):
            return self._literal("a column or a value")
        if self._ahead[-2][0] != "(":
            return self._column()
        if (function := self.expect("column")).lower() != "missing":
            raise InputError(f"There is no function '{function}'. The only one is missing(COLUMN).")
        self.expect("(")
        tree = Node("missing", (self._column(),))
        self.expect(")")
        return tree

    def _column(self) -> Node:
        return Node("column", text=self._resolve(self.expect("column", "a column")))

    def _literal(self, wanted: str = "a number or a quoted text") -> Node:
        if self._at("text", "date"):
            return Node("text", text=self._ahead.pop()[1])
        sign = "-" * (self._take("-", "+") == "-")
        return Node("number", text=sign + self.expect("number", wanted))
