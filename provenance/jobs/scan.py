"""Scanning files, with no manifest."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from provenance.checks.record import Check, listed
from provenance.errors import InputError
from provenance.jobs.job import Job, Options
from provenance.progress import Progress
from provenance.report.outputs import is_output
from provenance.rows.locate import files_at, shown_name
from provenance.scanning.body import Body


def _common_folder(paths: Sequence[str]) -> Path | None:
    """A folder from which the paths' names differ, if they would not by themselves: two `train.jsonl`, say."""
    if len({shown_name(path) for path in paths}) == len(paths):
        return None
    return Path(os.path.commonpath([Path(path).absolute() for path in paths if "://" not in path]))


class Scan(Job):
    FLOW = "scan"

    def __init__(
        self, paths: Sequence[str], fields: Sequence[str], exclude: Sequence[str], options: Options, progress: Progress
    ) -> None:
        if not paths:
            raise InputError("there is nothing to scan; give a file, a folder or a glob")
        super().__init__(options, progress)
        self.selection = tuple(
            dict.fromkeys(name.strip() for text in fields for name in text.split(",") if name.strip())
        )
        self.exclude = tuple(exclude)
        self.paths = paths = list(
            {path if "://" in path else os.path.normpath(Path(path).absolute()): path for path in paths}.values()
        )
        base = _common_folder(paths)
        self.bodies = [self._body(path, base) for path in paths]
        self.name = listed([body.name for body in self.bodies])

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {
            "paths": self.paths,
            "fields": list(self.selection),
            "exclude": list(self.exclude),
        }

    def _body(self, path: str, base: Path | None) -> Body:
        listing = files_at(path, self.exclude, base)
        earlier_outputs = [
            file
            for file in listing.files
            if file.location != str(Path(path).absolute()) and is_output(file.location, self.options.out)
        ]
        listing = replace(listing, files=[file for file in listing.files if file not in earlier_outputs])
        return Body(shown_name(path, base), "train", listing)

    def own_checks(self) -> list[Check]:
        found = {name for body in self.bodies for scan in body.scans for name in scan.scanned.selected}
        return [
            Check(
                kind="input",
                aspect="field",
                subject=name,
                status="unchecked",
                summary=f"No row has a field named {name}; check --fields, or leave it out to scan every field.",
            )
            for name in self.selection
            if name not in found
        ]
