"""Citing a file, a line or a row."""

from dataclasses import dataclass
from functools import lru_cache

from provenance.core.check import Evidence, Owner
from provenance.core.secrets import clipped

# The row number of text that belongs to no row, such as a CSV file's title.
NO_ROW = -1
# The places that one check cites. A reader who is not convinced by these will not be by more.
MOST_CITED = 10
MEMBER_MARK = "!"
_QUOTE_CHARACTERS = 300


# Each run of a script cites the same lines again, and a long one takes time to mask.
@lru_cache(maxsize=1024)
def _as_quoted(text: str) -> str:
    return clipped(text.strip(), _QUOTE_CHARACTERS)


@dataclass(frozen=True)
class EvidenceFile:
    """`name` is relative to the submission's folder, or for an auditor's record to the folder that holds it."""

    location: str
    name: str
    owner: Owner = "submitter"

    def cite(self, line: int | None = None, quote: str = "", *, cite: str | None = None) -> Evidence:
        """A citation of a line or of the whole file. `cite` spells the place where a line number does not."""
        place = cite or (f"{self.name}:{line}" if line else self.name)
        return Evidence(path=self.name, line=line, cite=place, quote=_as_quoted(quote), owner=self.owner)


def cite_file(name: str, quote: str = "") -> Evidence:
    """A citation of a whole file of the submission."""
    return Evidence(path=name, cite=name, quote=quote)


def within(*names: str | None) -> str:
    """The name of a member of an archive, a sheet of a workbook or a table of a database: `outer!inner`."""
    return MEMBER_MARK.join(filter(None, names))


def cite_row(file: str, row: int, line: int | None, quote: str, member: str | None = None) -> Evidence:
    """A citation of a row of data: by its line if it has one, and else by its number."""
    file = within(file, member)
    place = f"{file}:{line}" if line else file if row == NO_ROW else f"{file}, row {row}"
    return Evidence(path=file, line=line, cite=place, quote=quote)
