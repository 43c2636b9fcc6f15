"""Joining what the declarations say of sources with what the runs load."""

from provenance.drafting.claims import Declared, SourceClaim
from provenance.drafting.folder import is_general
from provenance.drafting.loaded import Loaded
from provenance.drafting.mentions import Mentions
from provenance.drafting.names import benchmark_at, is_test
from provenance.evidence.uses import use_named


def _are_alike(source: SourceClaim, loaded: SourceClaim) -> bool:
    """Whether they are one data set, though perhaps not one split of it."""
    if any(source.get(key) and source.get(key).lower() == loaded.get(key).lower() for key in ("repo", "url", "path")):
        return True
    if not source.is_in_readme:
        return False
    benchmark = benchmark_at(source.address)
    if benchmark and benchmark == benchmark_at(loaded.address):
        return True
    is_only_named = "repo" not in source.values or source.values["repo"].remark
    said = Mentions([source.values["name"]])
    return bool(is_only_named and "path" not in source.values and said.loosely(loaded.address or loaded.get("name")))


def _fits(source: SourceClaim, each: Loaded) -> bool:
    splits = [claim.get("split").partition("[")[0] for claim in (source, each.claim)]
    if all(splits):
        return splits[0] == splits[1]
    if each.load.use == "unknown":
        return source.shapes_model != is_test(splits[1])
    return source.shapes_model == each.is_trained_on or (source.is_role_assumed and not splits[0])


def _complete(source: SourceClaim, each: Loaded) -> None:
    """The code gives what the words leave out, and outranks what was only assumed from them."""
    loaded = each.claim
    if source.is_in_readme and loaded.address and loaded.address.lower() != source.address.lower():
        for key in ("repo", "url", "git"):
            source.values.pop(key, None)
    if source.is_role_assumed and each.is_trained_on:
        del source.values["role"]
    if not source.is_structured:
        for key in ("repo", "url", "git", "path", "split", "config", "revision"):
            source.offer(key, loaded.values.get(key))


def _is_claimed(each: Loaded, *, observed: bool, is_traced: bool, is_certain: bool) -> bool:
    if each.load.use == "unknown":
        # Nothing is seen of its use. Where no other data is trained on, a trainer's own load is what there is.
        is_trainers = use_named(each.load.evidence.path) == "training" or each.claim.get("split").startswith("train")
        is_testing = is_test(each.claim.get("split") or each.claim.get("path"))
        return not is_traced and is_trainers and not is_testing and (each.is_named or observed)
    if each.load.is_use_guessed and is_certain:
        return False
    return observed or (each.is_trained_on and each.is_named)


def _completed(sources: list[SourceClaim], found: list[Loaded]) -> dict[SourceClaim, SourceClaim]:
    """The declared source for each load that has one."""
    shown: dict[SourceClaim, SourceClaim] = {}
    for each in found:
        fitting = (source for source in sources if _are_alike(source, each.claim) and _fits(source, each))
        if source := next((source for source in fitting if source not in shown.values()), None):
            shown[each.claim] = source
            _complete(source, each)
    return shown


def _stands_alone(source: SourceClaim, is_traced: bool) -> bool:
    """A README speaks of other people's data too, so what no run loads needs plain words."""
    if not source.is_in_readme or source.is_said_to_train or source.get("role") in ("decontamination", "excluded"):
        return True
    has_address = source.address and not any(text.remark for text in source.values.values())
    return source.is_under_data and (not is_traced or bool(has_address and source.shapes_model))


def _adds_nothing(each: Loaded, sources: list[SourceClaim], declared: Declared) -> bool:
    if "unshipped" in each.claim.values:
        return any(source.shapes_model for source in sources)
    corpus = declared.values.get("training file")
    is_corpus = corpus is not None and each.claim.get("path") == corpus.value
    return is_corpus or (each.load.use == "unknown" and any(_are_alike(source, each.claim) for source in sources))


def join_loaded(sources: list[SourceClaim], found: list[Loaded], declared: Declared, *, observed: bool) -> None:
    """Complete `sources` from the loads, and add to it or to the offers those that it lacks."""
    # Beside the submitter's own list of sources, one more is for the audit to find, and not for a draft to excuse.
    has_list = any(source.shapes_model and not is_general(source.place.file) for source in sources)
    traced = [each for each in found if each.is_trained_on and "unshipped" not in each.claim.values]
    is_certain = any(not each.load.is_use_guessed for each in traced)
    shown = _completed(sources, found)
    sources[:] = [source for source in sources if source in shown.values() or _stands_alone(source, bool(traced))]
    stated = list(sources)
    for each in found:
        if each.claim in shown or _adds_nothing(each, stated, declared):
            continue
        is_claimed = _is_claimed(each, observed=observed, is_traced=bool(traced), is_certain=is_certain)
        if is_claimed and (observed or not has_list):
            sources.append(each.claim)
        elif each.load.use != "unknown" or "repo" in each.claim.values or not traced:
            declared.offered.append(each.claim)
