"""What kind of file some bytes are, whatever their name says."""

import io
import re
import zipfile

from utility_core.errors import InputError

_SIGNATURES = {
    "Parquet": rb"PAR1\x15",
    "SPSS": rb"\$FL[23]@\(#\)|\$FL[23].{60}[\x00-\x03]",
    "SPSS portable": rb".{40}ASCII SPSS PORT FILE",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\x00-\x01]",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
    "R": rb"RD[XAB][23]\n|X\n\x00\x00\x00[\x02\x03]|A\n[23]\n\d{6}\n",
    "picture": rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a.{0,7}\x00|II\*\x00|MM\x00\*|RIFF....WEBP"
    rb"|BM....\x00{4}|\x00\x00\x00.ftyp(heic|avif|mif1)",
    "PDF document": rb"%PDF-\d",
    "Word document": rb"\{\\rtf\d",
    "SQLite database": rb"SQLite format 3\x00",
    "Access database": rb"\x00\x01\x00\x00Standard (Jet|ACE)",
    "Arrow or Feather file": rb"ARROW1\x00|FEA1\x00",
    "Python pickle": rb"\x80[\x04\x05]\x95",
    "SAS catalog": rb"\x00{12}\xc2\xea\x81\x63",
    "7-Zip, RAR or Zstandard archive": rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
}
_MEMBERS = {
    "xl/workbook.xml": "workbook",
    "xl/workbook.bin": "workbook",
    "word/document.xml": "Word document",
    "ppt/presentation.xml": "PowerPoint presentation",
    "study.json": "Utility Lens study",
    "input/definition.xml": "ARX project",
}
_REMEDIES = {
    "Utility Lens study": "Open it as a study.",
    "7-Zip, RAR or Zstandard archive": "Unpack it, or pack it as zip or gzip.",
    "SAS catalog": "Give the .sas7bdat file that it describes.",
}


def file_kind(content: bytes) -> str | None:
    """None for text, and for an archive that merely holds files."""
    if content.startswith(b"PK\x03\x04"):
        return _zipped_kind(content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        for stream, kind in (("Workbook", "workbook"), ("WordDocument", "Word document")):
            if stream.encode("utf-16-le") in content:
                return kind
        return "workbook"
    head = content[:200]
    return next(
        (kind for kind, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None
    )


class NotATable(InputError):
    """No way of reading would help."""

    def __init__(self, name: str, kind: str) -> None:
        remedy = _REMEDIES.get(kind, "Save the data as CSV, Excel or Parquet, and give that file.")
        super().__init__(f"'{name}' is {'an' if kind[0] in 'AEIO' else 'a'} {kind}, not a table. {remedy}")


def _zipped_kind(content: bytes) -> str | None:
    try:
        names = set(zipfile.ZipFile(io.BytesIO(content)).namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return None
    if "content.xml" in names:
        return "text document" if b"opendocument.text" in content[:200] else "workbook"
    if {"project.xml", "metadata.xml"} <= names:
        return "ARX project"
    return next((kind for member, kind in _MEMBERS.items() if member in names), None)
