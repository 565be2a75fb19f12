"""XML from users' files. A document type is refused: tables need none, and its entities could be vast."""

from collections.abc import Callable
from typing import IO, NoReturn
from xml.etree import ElementTree
from xml.parsers import expat

BAD_XML = (ElementTree.ParseError, expat.ExpatError)


def xml_tree(document: str | bytes) -> ElementTree.Element:
    return ElementTree.fromstring(document, ElementTree.XMLParser(target=_Builder()))


def scan_xml(stream: IO[bytes], start: Callable[[str, dict[str, str]], None]) -> None:
    """Call `start` with each element's name, as written, and its attributes. Nothing is kept in memory."""
    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = _refuse
    parser.StartElementHandler = start
    while chunk := stream.read(1 << 20):
        parser.Parse(chunk)
    parser.Parse(b"", True)


def _refuse(*_: object) -> NoReturn:
    raise ElementTree.ParseError("a document type")


class _Builder(ElementTree.TreeBuilder):
    doctype = _refuse
