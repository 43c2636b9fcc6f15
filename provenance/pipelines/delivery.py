"""The manifest of a delivered folder: the one that it holds, or else one drafted from its own declarations."""

from dataclasses import dataclass, replace
from pathlib import Path

from provenance.core.errors import InputError
from provenance.core.secrets import mask
from provenance.drafting import Draft, draft
from provenance.files.locate import files_in_submission
from provenance.manifest import Document, Manifest, load_manifest
from provenance.manifest.document import parse_document, top_keys
from provenance.report.statement import ATTESTATION

MANIFEST_NAMES = ("manifest.yaml", "manifest.yml", "manifest.json", "manifest.toml")
_DRAFTED = MANIFEST_NAMES[0]


@dataclass(frozen=True)
class Claims:
    """The manifest that an audit uses, and the draft that it was made from, if it is one."""

    manifest: Document[Manifest]
    draft: Draft | None = None

    @property
    def as_output(self) -> dict[str, bytes]:
        """The manifest by its name, as it is written beside the report."""
        return {self.manifest.name: mask("\n".join(self.manifest.text_lines)).encode()}


def own_manifest(folder: Path) -> Document[Manifest] | None:
    """The manifest at the top of the folder. A file of that name with no `version` and `sources` is another tool's.

    Raises InputError if it is faulty, or if there are two.
    """
    shipped = (file for name in MANIFEST_NAMES for file in files_in_submission(name, folder).files if file.name == name)
    ours = [folder / file.name for file in shipped if {"version", "sources"} <= top_keys(folder / file.name)]
    if len(ours) > 1:
        raise InputError(f"{folder} has both {ours[0].name} and {ours[1].name}", "give the one to use, not the folder")
    return load_manifest(ours[0]) if ours else None


def check_room_for_manifest(folder: Path, manifest: Document[Manifest] | None, out: str) -> None:
    """Raise InputError if writing the manifest into `out` would replace a file that is no earlier run's."""
    name = manifest.name if manifest else _DRAFTED
    if Path(out).resolve() == folder.resolve():
        cause = f"the report of a folder has its own {name}, so it cannot be written into that folder itself"
        raise InputError(cause, "give another --out")
    if (Path(out) / name).exists() and not (Path(out) / ATTESTATION).exists():
        raise InputError(f"{Path(out) / name} would be replaced by the manifest that is used", "give another --out")


def draft_claims(folder: Path) -> Claims:
    """A manifest that cites the folder's own declarations."""
    drafted = draft(folder)
    document = parse_document(mask(drafted.text).encode(), folder / _DRAFTED, Manifest)
    # The list of sources stands in no one line, and each source has its own.
    origins = {path: place for path, place in drafted.places.items() if path != ("sources",)}
    return Claims(replace(document, origins=origins), drafted)
