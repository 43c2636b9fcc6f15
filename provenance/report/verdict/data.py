"""The account of the data: what is declared, how it was fetched or made, and what became of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS, Check
from provenance.core.grouping import by_key
from provenance.core.wording import counted, listed
from provenance.manifest.models import SHAPING_ROLES
from provenance.report.model import Report, SourceSeen
from provenance.report.sentences import each_of, name, names, quoted, sentence, summary_of, told
from provenance.report.verdict.passages import Need, Passage, checks_of, not_decisive, verified

_ORIGINS = {"generated": "generated", "provided": "provided", "derived_from": "derived", None: ""}
_PUBLIC = "public"
_MOST_NAMED = 4


def _training_sources(report: Report) -> list[SourceSeen]:
    return [source for source in report.sources if source.role in SHAPING_ROLES]


def _sum(sources: Sequence[SourceSeen]) -> str | None:
    claims = [source.declared_rows or "" for source in sources]
    if all(re.fullmatch("[0-9]{1,18}", claim.replace(",", "")) for claim in claims):
        return f"{sum(int(claim.replace(',', '')) for claim in claims):,}"
    added = " plus ".join(claims)
    return name(added) if all(claims) and len(added.split()) <= 6 else None


def declared_rows(report: Report) -> str | None:
    """`3,833 generated and 30 provided rows`. None unless every training source has a count."""
    groups = by_key(_training_sources(report), lambda source: _ORIGINS.get(source.origin, _PUBLIC))
    sums = {origin: _sum(sources) for origin, sources in groups.items()}
    if not sums or not all(sums.values()):
        return None
    other = "other" if len(sums) > 1 else ""
    amounts = [f"{rows} {origin or other}".rstrip() for origin, rows in sums.items()]
    return f"{listed(amounts, len(amounts))} {'row' if list(sums.values()) == ['1'] else 'rows'}"


def declared_total(report: Report) -> str | None:
    """The training sources' counts, added up."""
    return _sum(_training_sources(report))


def _public(report: Report) -> list[Check]:
    """The checks of how the public training sources were fetched."""
    training = {source.name for source in _training_sources(report)}
    return [each for each in checks_of(report, Aspect.ACQUISITION_SOURCE) if each.subject in training and each.expected]


def _declared(report: Report) -> Iterator[Passage]:
    if not any(each.role == "manifest" for each in report.inputs):
        return
    training, read = _training_sources(report), not_decisive(report, Aspect.INPUT_CLAIMS)
    if read:
        yield Passage(summary_of(report, read[0]), Need.HIGH, read)
    if not training:
        yield Passage("No training data is declared.")
        return
    roles = {source.role for source in training}
    purpose = roles.pop() if len(roles) == 1 and "train" not in roles else "training"
    titles = {check.subject: _title(check) for check in _public(report)}
    sources = names([titles.get(source.name, source.name) for source in training], quote=True)
    if len(training) > _MOST_NAMED:
        sources = counted(len(training), "source")
    rows = declared_rows(report)
    yield Passage(f"The submission declares {f'{rows} from ' if rows else ''}{sources} as its {purpose} data.")


def _work_done(report: Report) -> Iterator[Passage]:
    """A cleaning, a rebuild or a replay."""
    yield from (Passage(sentence(check.summary), Need.HIGH) for check in verified(report, Aspect.COUNT_COPY))
    if steps := [entry for entry in report.ledger if entry.subject == CORPUS]:
        removed: Counter[str] = Counter()
        for entry in steps:
            removed[entry.step] += entry.rows_in - entry.rows_out
        losses = listed([f"{step} took out {rows:,}" for step, rows in removed.items() if rows > 0])
        work = "The rebuild" if report.flow == "rebuild-corpus" else "A replay of the declared steps"
        result = f"{work} gives {counted(steps[-1].rows_out, 'row')}"
        yield Passage(result + (f", after {losses}." if losses else "."), Need.HIGH)


def _rows(report: Report) -> Iterator[Passage]:
    counts = verified(report, Aspect.LINEAGE_ATTRIBUTION)[:1] or verified(report, Aspect.COUNT_ROWS)
    if len(counts) == 1:
        yield Passage(summary_of(report, counts[0]))
    elif counts:
        yield Passage(f"The row counts of {names([check.subject for check in counts], quote=True)} are as declared.")


def _fetches(report: Report) -> Iterator[Passage]:
    """The training sources that are public, and whether the command that fetched each was kept."""
    public = _public(report)
    kept, lost = ([each for each in public if bool(each.observed) == is_kept] for is_kept in (True, False))
    covers = [*(check for check in kept if check.status == "verified"), *lost]
    if len(public) == 1 and covers:
        title = (
            f"the source {quoted(public[0].subject)}" if "://" in str(public[0].expected) else name(_title(public[0]))
        )
        text = (
            f"{kept[0].evidence[0].cite} fetches {title}." if kept else f"No command that fetches {title} was retained."
        )
        yield Passage(text, Need.USUAL, covers)
    elif lost and kept:
        have = f"{len(kept):,} {'has' if len(kept) == 1 else 'have'} a retained download command"
        lack = f"{names([_title(check) for check in lost])} {'has' if len(lost) == 1 else 'have'} none"
        yield Passage(f"Of the {len(public):,} public sources, {have}; {lack}.", Need.HIGH, covers)
    elif len(public) > 1:
        text = f"{each_of(len(public), 'public source', is_true=bool(kept))} has a retained download command."
        yield Passage(text, Need.USUAL, covers)


def _title(check: Check) -> str:
    return str(check.expected) if "://" not in str(check.expected) else check.subject


def _generated(report: Report) -> Iterator[Passage]:
    generated = {source.name for source in report.sources if source.origin == "generated"}
    if texts := [check for check in not_decisive(report, Aspect.ACQUISITION_SOURCE) if check.subject in generated]:
        yield Passage(told(report, texts), Need.HIGH, texts)


def data(report: Report) -> Iterator[Passage]:
    """What went into the model, by the declarations and by the evidence."""
    yield from _declared(report)
    yield from _work_done(report)
    yield from _rows(report)
    yield from _fetches(report)
    yield from _generated(report)
    for unused in verified(report, Aspect.RUN_UNUSED):
        same = [check for check in not_decisive(report, Aspect.LINEAGE_ABSENCE) if check.subject == unused.subject]
        yield Passage(summary_of(report, unused), Need.USUAL, [check for check in same if not check.observed])
