"""A file that is searched for evidence."""

from dataclasses import dataclass

from provenance.checks.record import Evidence, Owner
from provenance.report.secrets import clipped

_QUOTE_CHARACTERS = 300


@dataclass(frozen=True)
class EvidenceFile:
    """`name` is relative to the submission's folder, or for an auditor's record to the folder that holds it."""

    location: str
    name: str
    owner: Owner = "submitter"

    def cite(self, line: int | None = None, quote: str = "", *, cite: str | None = None) -> Evidence:
        text = clipped(quote.strip(), _QUOTE_CHARACTERS)
        place = cite or (f"{self.name}:{line}" if line else self.name)
        return Evidence(path=self.name, line=line, cite=place, quote=text, owner=self.owner)
