"""What prose may add to a structured list of sources, and which disagreements the submitter must settle."""

from typing import NamedTuple

from provenance.drafting.claims import Declared, SourceClaim, Text
from provenance.drafting.folder import is_structured


class Conflict(NamedTuple):
    """Two declarations that cannot both be whole and true."""

    summary: str
    places: tuple[Text, Text]


def structured_list(sources: list[SourceClaim]) -> list[SourceClaim]:
    """The training sources that a structured declaration lists."""
    return [source for source in sources if source.is_structured and source.is_listed and source.shapes_model]


def hold_to_list(sources: list[SourceClaim], declared: Declared) -> list[Conflict]:
    """Take out what prose adds to a structured list, which binds as a manifest does. A README cannot loosen it."""
    if not (listed := structured_list(sources)):
        return []
    total = declared.values.get("total")
    if total and not is_structured(total.file) and all("rows" in source.values for source in listed):
        del declared.values["total"]
        declared.todos.append(
            f"{total.cite} gives the total as {total.value}; add it as `rows` under `corpus` if it holds"
        )
    added = [source for source in sources if source.shapes_model and not (source.is_structured or source.is_loaded)]
    # A parent of another source has to stay, for that one to name it.
    kin = {parent.value for source in sources for parent in source.lists.get("derived_from", [])}
    added = [source for source in added if source.get("name") not in kin]
    sources[:] = [source for source in sources if source not in added]
    declared.offered += added
    whole, conflicts = listed[0].place, []
    for source in (each for each in added if each.is_said_to_train or not each.is_in_readme):
        claim = f"{source.place.cite} names {source.address or source.get('name')} as training data"
        conflicts.append(Conflict(f"{claim}, and {whole.file} does not list it", (source.place, whole)))
    return conflicts


def disputed(sources: list[SourceClaim], declared: Declared) -> list[Conflict]:
    """The values on which two structured declarations disagree."""
    disagreements = [*declared.disagreements, *(each for source in sources for each in source.disagreements)]
    return [
        Conflict(f"{first.cite} gives the {key} as {first.value}, but {second.cite} as {second.value}", (first, second))
        for key, first, second in disagreements
        # Two totals may be those before and after a holdout.
        if key in ("base model", "base revision", "rows", "revision", "sha256")
        and {first.file, second.file} <= declared.structured
    ]
