"""Finds a bundle's files by name, whatever their case or table format."""

from collections.abc import Iterator, Sequence

from kinds.archives import MAX_UNPACKED_BYTES, MB, TABLE_EXTENSIONS, Files
from kinds.problems import Problems
from kinds.tables import Row, Table, read_table
from kinds.text import NOT_UTF8, unstorable

MAX_PAGE_BYTES = MB


def is_bundle_file(name: str) -> bool:
    from kinds.registry import installed  # Too heavy for the client's other commands.

    stem, dot, extension = name.casefold().rpartition(".")
    table = dot + extension in TABLE_EXTENSIONS and any(
        stem in one.tables for one in installed().values()
    )
    return table or name.casefold() in ("round.toml", "overview.md", "terms.md")


class BundleFiles:
    def __init__(self, files: Files, problems: Problems) -> None:
        self._files = files
        self.problems = problems

    def text(self, name: str, *, required: bool = False) -> str | None:
        found = self._find([name], required)
        if found is None:
            return None
        with self._files[found]() as stream:
            content = stream.read(MAX_PAGE_BYTES + 1)
        try:
            if len(content) > MAX_PAGE_BYTES:
                fault: str | None = "The file is over 1 MB."
            elif not (fault := unstorable(text := content.decode("utf-8-sig"))):
                return text
        except UnicodeDecodeError:
            fault = NOT_UTF8
        self.problems.add(str(fault), file=found)
        return None

    def has_table(self, stem: str) -> bool:
        return any(name.casefold().rpartition(".")[0] == stem for name in self._files)

    def table(
        self,
        stem: str,
        columns: Sequence[str],
        *,
        required: bool = True,
        optional: Sequence[str] = (),
    ) -> tuple[Table, Iterator[Row]]:
        found = self._find([stem + extension for extension in TABLE_EXTENSIONS], required)
        table = Table(found, columns, self.problems, whole=found is not None, optional=optional)
        return table, self._rows(found, table) if found else iter(())

    def _rows(self, name: str, table: Table) -> Iterator[Row]:
        with self._files[name]() as stream:
            yield from read_table(stream, table, max_unpacked=MAX_UNPACKED_BYTES)

    def _find(self, names: list[str], required: bool) -> str | None:
        found = sorted(name for name in self._files if name.casefold() in names)
        if len(found) == 1:
            return found[0]
        if found:
            self.problems.add(f"Keep only one of {' and '.join(found)}.", file=found[0])
        elif required:
            self.problems.add("The bundle must have this file.", file=names[0])
        return None
