"""A writer of .sas7bdat files, which no library of ours has: 32-bit, little-endian and uncompressed.

The layout is that of Shotwell's "SAS7BDAT database binary format".
"""

import struct

import numpy as np

_MAGIC = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
_HEADER, _PAGE, _PAGE_HEADER = 1024, 65_536, 24
_UTF_8, _META, _DATA = 20, 0, 256


def sas7bdat(frame, formats):
    """Numbers, with NaN as missing, and text. `formats` leads from columns to names such as TIME."""
    rows = np.rec.fromarrays(
        [
            cells.to_numpy("<f8")
            if cells.dtype.kind in "if"
            else np.array([*cells.fillna("").str.encode("utf-8")])
            for _, cells in frame.items()
        ],
        names=list(frame),
    )
    each = (_PAGE - _PAGE_HEADER) // rows.itemsize
    parts = np.split(rows, range(each, len(rows), each))
    pages = [_meta_page(_subheaders(rows, formats)), *(_page(_DATA, len(p), 0, p.tobytes()) for p in parts)]
    header = bytearray(_MAGIC.ljust(_HEADER, b"\0"))
    header[37], header[39], header[70] = 1, ord("1"), _UTF_8
    struct.pack_into("<3I8x8s", header, 196, _HEADER, _PAGE, len(pages), b"9.0401M0")
    return bytes(header) + b"".join(pages)


def _subheaders(rows, formats):
    text, names, fields = bytearray(8), rows.dtype.names, rows.dtype.fields

    def stored(words):
        reference = struct.pack("<3H", 0, 4 + len(text), len(words.encode()))
        text.extend(words.encode())
        return reference

    def listing(signature, entries):
        return struct.pack("<iH6x", signature, len(entries) + 8) + entries + bytes(8)

    titles = b"".join(stored(name) + bytes(2) for name in names)
    places = b"".join(
        struct.pack("<2I2xBx", start, kind.itemsize, 1 if kind.kind == "f" else 2)
        for kind, start in fields.values()
    )
    shown = [struct.pack("<i30x6s12x", -1026, stored(formats.get(name, ""))) for name in names]
    return [
        struct.pack("<4s16x2I8xI440x", b"\xf7" * 4, rows.itemsize, len(rows), len(names)),
        struct.pack("<4sI4x", b"\xf6" * 4, len(names)),
        struct.pack("<iH2x", -3, len(text) + 4) + text + bytes(8),
        listing(-1, titles),
        listing(-4, places),
        *shown,
    ]


def _meta_page(subheaders):
    starts = _PAGE_HEADER + 12 * len(subheaders) + np.cumsum([0, *map(len, subheaders[:-1])])
    pointers = [struct.pack("<2I4x", start, len(one)) for start, one in zip(starts, subheaders, strict=True)]
    return _page(_META, len(subheaders), len(subheaders), b"".join([*pointers, *subheaders]))


def _page(kind, blocks, subheaders, body):
    return (struct.pack("<16x3H2x", kind, blocks, subheaders) + body).ljust(_PAGE, b"\0")
