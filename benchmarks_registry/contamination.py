"""Training sets whose tie to a benchmark is on public record. No network."""

from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from benchmarks_registry.catalog import read_yaml
from benchmarks_registry.entry import name_key
from benchmarks_registry.lookup import mentions, parse_reference


class KnownContamination(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    title: str
    repos: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    # The config or split that is meant, if it is not the whole repository.
    part: str | None = None
    benchmarks: tuple[str, ...]
    # It holds test items; it holds rewordings of test items; or it is only made from train splits.
    relation: Literal["overlap", "rephrased", "derived"]
    detail: str
    source: str

    @property
    def touches_test_split(self) -> bool:
        return self.relation != "derived"


class _Table(BaseModel):
    version: Literal[1]
    training_sets: list[KnownContamination]


@cache
def training_sets() -> list[KnownContamination]:
    return _Table.model_validate(read_yaml(Path(__file__).with_name("contamination.yaml"))).training_sets


def known_contamination(
    reference: str, config: str | None = None, split: str | None = None
) -> list[KnownContamination]:
    """What is on record for a Hub id, URL, name or file path."""
    parsed = parse_reference(reference)
    path, loaded = f"/{parsed.repo}/{parsed.inside}".rstrip("/"), f"{config or ''} {split or ''} {parsed.inside}"

    def applies(known: KnownContamination) -> bool:
        if known.part and not mentions(loaded, known.part):
            return False
        return (
            parsed.repo in map(str.lower, known.repos)
            or name_key(parsed.repo.rpartition("/")[2]) in map(name_key, known.names)
            or any(path.endswith(f"/{file}") for file in known.files)
        )

    return [known for known in training_sets() if applies(known)]
