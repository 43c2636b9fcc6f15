"""The account of the data: what is declared, how it was fetched or made, and what became of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from provenance.core.aspects import Aspect
from provenance.core.check import CORPUS
from provenance.core.grouping import by_key
from provenance.core.wording import counted, listed
from provenance.manifest.models import SHAPING_ROLES
from provenance.report.model import Report, SourceSeen
from provenance.report.sentences import each_of, name, names, quoted, sentence, shortened, summary_of, told
from provenance.report.verdict.passages import Need, Passage, checks_of, not_decisive, verified

_ORIGINS = {"generated": "generated", "provided": "provided", "derived_from": "derived", None: ""}
_PUBLIC = "public"
_MOST_NAMED, _MOST_SCRIPTS, _FILES_WORDS = 4, 2, 15


def _training_sources(report: Report) -> list[SourceSeen]:
    return [source for source in report.sources if source.role in SHAPING_ROLES]


def _sum(sources: Sequence[SourceSeen]) -> str | None:
    claims = [source.declared_rows or "" for source in sources]
    if all(re.fullmatch("[0-9]{1,18}", claim.replace(",", "")) for claim in claims):
        return f"{sum(int(claim.replace(',', '')) for claim in claims):,}"
    added = " plus ".join(f"{int(claim):,}" if re.fullmatch("[0-9]{1,18}", claim) else claim for claim in claims)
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


def _title(source: SourceSeen) -> str:
    """A Hub id says more than the source's name, and an address is too long."""
    return source.reference if source.origin == "hub" and source.reference else source.name


def _declared(report: Report) -> Iterator[Passage]:
    if not any(each.role == "manifest" for each in report.inputs):
        return
    training = _training_sources(report)
    drafted = [check for check in checks_of(report, Aspect.INPUT_CLAIMS) if check.status == "declared"]
    if not training and any(source.role == CORPUS for source in report.sources):
        yield Passage("A training file is declared, and no source for its rows.", Need.HIGH, drafted)
        return
    if not training:
        text = "The folder has no manifest, and no declaration of its training data was found." if drafted else ""
        yield Passage(text or "The manifest declares no training data.", Need.HIGH, drafted)
        return
    roles = {source.role for source in training}
    purpose = roles.pop() if len(roles) == 1 and "train" not in roles else "training"
    sources = names(list(map(_title, training)), quote=True)
    sources = counted(len(training), "source") if len(training) > _MOST_NAMED else sources
    rows, pools = declared_rows(report), [_title(source) for source in report.sources if source.role == "upstream"]
    what = f"{rows} from {sources}" if rows else sources
    what += f", picked from the upstream {names(pools, quote=True)}" if pools else ""
    if drafted:
        files = shortened(str(drafted[0].observed), _FILES_WORDS)
        yield Passage(
            f"The folder has no manifest; going by {files}, its {purpose} data is {what}.", Need.HIGH, drafted
        )
    else:
        yield Passage(f"The declared {purpose} data is {what}.", Need.HIGH)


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
    titles = {source.name: _title(source) for source in _training_sources(report) if source.reference}
    # Two splits of one data set are told apart by their names.
    titles = titles if len(set(titles.values())) == len(titles) else {name: name for name in titles}
    public = [check for check in checks_of(report, Aspect.ACQUISITION_SOURCE) if check.subject in titles]
    kept = [check for check in public if check.status == "verified"]
    lost = [check for check in public if check.status == "unverified" and not check.evidence[0].grade]
    if len(kept) + len(lost) < len(public):
        lost = []
    if len(public) == 1 and (kept or lost):
        title = quoted(titles[public[0].subject])
        text = (
            f"{kept[0].evidence[0].cite} fetches {title}." if kept else f"No command that fetches {title} was retained."
        )
        yield Passage(text, Need.USUAL, public)
    elif len(public) in (len(kept), len(lost)) and public:
        some = each_of(len(public), "public source", is_true=bool(kept))
        yield Passage(f"{some} has a retained download command.", Need.USUAL, public)
    elif kept and lost:
        have = f"{len(kept):,} {'has' if len(kept) == 1 else 'have'} a retained download command"
        lack = (
            f"{names([titles[check.subject] for check in lost], quote=True)} {'has' if len(lost) == 1 else 'have'} none"
        )
        yield Passage(f"Of the {len(public):,} public sources, {have}; {lack}.", Need.HIGH, public)


def _generated(report: Report) -> Iterator[Passage]:
    generated = {source.name for source in report.sources if source.origin == "generated"}
    texts = [check for check in not_decisive(report, Aspect.ACQUISITION_SOURCE) if check.subject in generated]
    calls = not_decisive(report, Aspect.GENERATION_MODELS)
    if seen := [check for check in calls if check.status == "verified"][:_MOST_SCRIPTS]:
        told_of = " ".join(summary_of(report, check) for check in seen).removesuffix(".")
        yield Passage(f"{told_of}; the generated text itself cannot be verified.", Need.HIGH, texts)
    elif texts:
        yield Passage(told(report, texts), Need.HIGH, [*texts, *(each for each in calls if each.status == "declared")])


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
