"""Turns lines of text into a file's bytes, a piece at a time, so that none is held whole."""

import io
import zipfile
from collections.abc import Generator, Iterable, Mapping

PIECE = 64 * 1024
Pieces = Generator[bytes, None, None]


def text_pieces(lines: Iterable[str]) -> Pieces:
    held, size = [], 0
    for line in lines:
        held.append(line)
        if (size := size + len(line)) >= PIECE:
            yield "".join(held).encode()
            held, size = [], 0
    yield "".join(held).encode()


class _Outlet(io.BytesIO):
    """Since it cannot seek, zipfile never goes back to what it has written."""

    def seek(self, *_: object) -> int:
        raise OSError

    def taken(self) -> bytes:
        piece = self.getvalue()
        super().seek(0)
        self.truncate()
        return piece

    def tell(self) -> int:
        raise OSError


def zip_pieces(files: Mapping[str, Iterable[str]]) -> Pieces:
    outlet = _Outlet()
    # Higher levels crawl on verdicts, which have only two letters.
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, lines in files.items():
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in text_pieces(lines):
                    member.write(piece)
                    yield outlet.taken()
    yield outlet.taken()
