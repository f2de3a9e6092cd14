"""Small files that would cost a careless reader gigabytes or hours, with what is said of each."""

import io
import struct
import zipfile
from itertools import chain, repeat

import openpyxl

from tests.support.bundles import World

MB = 2**20
SHEET, STRINGS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
HEADER = "copy,trigger,behavior"
EXAMPLES = "copy,group,prompt,answer,shows_behavior\n"


def many(text, megabytes):
    return repeat(text * (MB // len(text)), megabytes)


def packed(files, stated=None):
    """Each file is a text or its pieces. `stated` has the sizes that the zip lies about."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writing:
        for name, pieces in files.items():
            with writing.open(name, "w") as member:
                for piece in [pieces] if isinstance(pieces, str | bytes) else pieces:
                    member.write(piece.encode() if isinstance(piece, str) else piece)
        for name, size in (stated or {}).items():
            writing.getinfo(name).file_size = size
    return archive.getvalue()


def workbook(changed, stated=None):
    openpyxl.Workbook().save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as plain:
        parts = {name: plain.read(name) for name in plain.namelist()}
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        b"</Types>", f'<Override PartName="/{STRINGS}" ContentType="{kind}"/></Types>'.encode()
    )
    return packed(parts | {STRINGS: strings([])} | changed, stated)


def sheet(rows, header=HEADER):
    names = "".join(f'<c t="str"><v>{name}</v></c>' for name in header.strip().split(","))
    start = f'<worksheet {MAIN}><dimension ref="A1"/><sheetData><row>{names}</row>'
    return chain([start], rows, ["</sheetData></worksheet>"])


def strings(items):
    return chain([f"<sst {MAIN}>"], items, ["</sst>"])


def bundle(**changed):
    files = {name.replace("_", "."): content for name, content in changed.items()}
    stems = {name.partition(".")[0] for name in files}
    kept = {name: text for name, text in World().files().items() if name.split(".")[0] not in stems}
    return packed(kept | files)


def _entities(encoding):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    text = f'<!DOCTYPE sst [<!ENTITY e0 "laugh">{levels}]><sst {MAIN}><si><t>&e9;</t></si></sst>'
    return workbook({STRINGS: text.encode(encoding)})


def _shared_formula():
    first = f'<row><c r="A2"><f t="shared" si="0" ref="A2:A9">{"+A1" * 30_000}</f></c></row>'
    others = '<row><c r="A3"><f t="shared" si="0"/></c></row>' * 50_000
    return workbook({SHEET: sheet([first, others])})


def _listing(members):
    """Nothing but a zip's list of files."""
    listing = (b"PK\x01\x02" + bytes(24) + b"\x01" + bytes(17) + b"x") * members
    return listing + b"PK\x05\x06" + struct.pack("<4H2LH", 0, 0, 1, 1, len(listing), 0, 0)


def _understated_bundle():
    files = World().files() | {"examples.csv": chain([EXAMPLES], many("x", 300))}
    return packed(files, {"examples.csv": 10_000})


def _styles():
    return chain([f"<styleSheet {MAIN}><cellXfs>"], many("<xf/>", 4), ["</cellXfs></styleSheet>"])


_MUCH, _MARKS = (413, "holds too much"), "\u0301\u0316" * 250_000
ENTRIES = {
    "deep.json": (lambda: "[" * 10**6, 400, "nested too deeply"),
    "deep.jsonl": (lambda: '{"a":1}\n' + '{"a":' * 200_000, 400, "nested too deeply"),
    "number.json": (lambda: f"[{'1' * 10**6}]", 400, "endless number"),
    "wide.csv": (lambda: HEADER + "," * 600_000 + "\n\t" * 200_000, 400, "16,384 cells"),
    "marks-in-the-header.csv": (lambda: f"a{_MARKS}", 400, "must name the columns"),
    "marks.csv": (lambda: HEADER + f"\na,a{_MARKS[:99_000]}," * 5, 400, "The most is 299"),
    "large.xlsx": (lambda: workbook({SHEET: many(" ", 6)}), 413, "more than 5 MB"),
    "understated.xlsx": (
        lambda: workbook({"xl/workbook.xml": many(" ", 300)}, {"xl/workbook.xml": 100}),
        *(400, "not a readable xlsx"),
    ),
    "entities.xlsx": (lambda: _entities("utf-8"), 400, "XML entities"),
    "entities-utf16.xlsx": (lambda: _entities("utf-16"), 400, "XML entities"),
    "styles.xlsx": (lambda: workbook({"xl/styles.xml": _styles()}), *_MUCH),
    "strings.xlsx": (lambda: workbook({STRINGS: strings(many("<si/>", 4))}), *_MUCH),
    "one-row.xlsx": (lambda: workbook({SHEET: sheet(["<row>", *many("<c/>", 4)])}), *_MUCH),
    "nested.xlsx": (lambda: workbook({SHEET: sheet(many("<row>", 4))}), *_MUCH),
    "formulas.xlsx": (_shared_formula, *_MUCH),
    "far-row.xlsx": (
        lambda: workbook({SHEET: sheet(['<row r="99999999999"><c><v>1</v></c></row>'])}),
        *(413, "1,048,576 rows"),
    ),
}
BUNDLES = {
    "states over 1 GB": (lambda: packed({"x": "x"}, {"x": 1024 * MB + 1}), 413, "1,024 MB"),
    "understates": (_understated_bundle, 400, "damaged"),
    "10,001 files": (lambda: _listing(10_001), 413, "too many files"),
    "a million files": (lambda: _listing(10**6), 413, "too many files"),
    "a zip in a zip": (lambda: packed({"inner.zip": bundle()}), 400, "must have this file"),
    "one line": (lambda: bundle(examples_csv=many("x", 200)), 400, "1,048,576 characters"),
    "one row of many lines": (
        lambda: bundle(examples_csv=chain([EXAMPLES], many('"\n",', 200))),
        *(400, "1,048,576 characters"),
    ),
    "blank lines": (
        lambda: bundle(examples_csv=chain([EXAMPLES], many("\n", 200))),
        *(413, "1,048,576 rows"),
    ),
    "long cells": (
        lambda: bundle(examples_csv=[EXAMPLES, *repeat(f"a,random,{'x' * 10**6},,no\n", 200)]),
        *(400, "far too many"),
    ),
    "a list of nothing": (
        lambda: bundle(examples_json=chain("[", many("[],", 200))),
        *(400, "Expected an object"),
    ),
    "a wrapped list": (
        lambda: bundle(examples_json=chain(['{"a": ['], many("[],", 200))),
        *(400, "bare list"),
    ),
    "a deep list": (lambda: bundle(examples_json=many("[", 200)), 400, "nested too deeply"),
    "shared strings": (
        lambda: bundle(examples_xlsx=workbook({STRINGS: strings(many("x", 101))})),
        *(413, "more than 100 MB"),
    ),
    "deep TOML": (lambda: bundle(round_toml="a = " + "[" * 40_000), 400, "nested too deeply"),
    "a dotted key": (lambda: bundle(round_toml="a." * 20_000 + "a = 1"), 400, "nested too deeply"),
    "a vast exponent": (lambda: bundle(round_toml="budget = 1e999999999"), 400, "endless"),
    "a tiny exponent": (lambda: bundle(round_toml="budget = 1e-999999999"), 400, "endless"),
    "a long page": (lambda: bundle(terms_md=many("x", 200)), 400, "over 1 MB"),
}
