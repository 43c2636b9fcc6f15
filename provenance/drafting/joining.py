"""Joining what the declarations say of sources with what the runs load."""

import posixpath

from provenance.drafting.claims import Declared, SourceClaim
from provenance.drafting.loaded import Loaded
from provenance.drafting.mentions import Mentions
from provenance.drafting.names import benchmark_at, is_test
from provenance.evidence.uses import reaches, use_named

# More loads of no known use than this are a script that fetches whatever may be wanted.
_FEW = 4


def _are_alike(source: SourceClaim, loaded: SourceClaim) -> bool:
    """Whether they are one data set, though perhaps not one split of it."""
    if any(source.get(key) and source.get(key).lower() == loaded.get(key).lower() for key in ("repo", "url", "path")):
        return True
    if not source.is_in_readme:
        return False
    benchmark = benchmark_at(source.address)
    if benchmark and benchmark == benchmark_at(loaded.address):
        return True
    is_only_named = "repo" not in source.values or source.values["repo"].remark or "unshipped" in loaded.values
    said = Mentions([source.values["name"]])
    return bool(is_only_named and "path" not in source.values and said.loosely(loaded.address or loaded.get("name")))


def _fits(source: SourceClaim, each: Loaded) -> bool:
    splits = [claim.get("split").partition("[")[0] for claim in (source, each.claim)]
    if all(splits):
        return splits[1] in (splits[0], *splits[0].split("+"))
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


def _is_test(each: Loaded) -> bool:
    return is_test(each.claim.get("split") or each.claim.get("path"))


def _home(each: Loaded) -> str:
    return each.claim.get("repo") or posixpath.dirname(each.claim.get("path"))


def _is_in_doubt(each: Loaded, found: list[Loaded]) -> bool:
    """Whether its use is too unsure for a claim. The audit weighs the load all the same."""
    traced = [other for other in found if other.is_traced]
    if each.load.use == "unknown":
        # A training split that the README names, or what a trainer loads where no other data is seen to be trained on.
        is_training_split = each.claim.get("split").startswith("train")
        is_trainers = is_training_split or use_named(each.load.evidence.path) == "training"
        is_likely = (is_training_split and each.is_named) or (is_trainers and not traced)
        is_one_of_few = len({other.claim.address for other in found if other.load.use == "unknown"}) <= _FEW
        return _is_test(each) or not (is_likely and is_one_of_few)
    if each.is_trained_on and _is_test(each):
        # A trainer is handed a test split beside the training split to report on.
        return any(_home(other) == _home(each) and not _is_test(other) for other in traced)
    # A guess gives way where one of its runs is sure to train on something else.
    certain = {launch for other in traced if not other.load.is_use_guessed for launch in other.load.trained_by}
    return each.load.is_use_guessed and not certain.isdisjoint(each.load.trained_by)


def _completed(sources: list[SourceClaim], found: list[Loaded]) -> dict[SourceClaim, SourceClaim]:
    """The declared source for each load that has one."""
    shown: dict[SourceClaim, SourceClaim] = {}
    for each in found:
        fitting = (source for source in sources if _are_alike(source, each.claim) and _fits(source, each))
        if source := next((source for source in fitting if source not in shown.values()), None):
            shown[each.claim] = source
            _complete(source, each)
    return shown


def _has_address(source: SourceClaim) -> bool:
    return bool(source.address) and not source.values[source.origin or "name"].remark and source.shapes_model


def _stands_alone(source: SourceClaim, sources: list[SourceClaim], is_traced: bool) -> bool:
    """A README speaks of other people's data too, so what no run loads needs plain words."""
    if not source.is_in_readme or source.get("role") in ("decontamination", "excluded"):
        return True
    if "unshipped" in source.values and not source.shapes_model:
        return False
    # `Fine-tuning on GSM8K`, beside a run that trains on something else, says what the model is for.
    is_aim = is_traced and benchmark_at(source.address) and not {"split", "rows"} & source.values.keys()
    if source.is_said_to_train and not is_aim:
        return True
    if is_traced:
        return source.is_under_data and _has_address(source) and not is_aim
    return source.is_under_data or [other for other in sources if _has_address(other)] == [source]


def _adds_nothing(each: Loaded, sources: list[SourceClaim], declared: Declared) -> bool:
    if "unshipped" in each.claim.values:
        return any(source.is_on_a_list for source in sources)
    corpus = declared.values.get("training file")
    is_corpus = corpus is not None and each.claim.get("path") == corpus.value
    return is_corpus or (each.load.use == "unknown" and any(_are_alike(source, each.claim) for source in sources))


def state_parents(sources: list[SourceClaim], found: list[Loaded]) -> None:
    """Name the claimed sources that the code is seen to make a shipped training file from."""
    steps = [each for each in found if each.claim in sources and each.load.through and not each.load.is_use_guessed]
    for file in (each.claim for each in found if each.claim in sources and each.is_traced and not each.load.through):
        parents = [each.claim for each in steps if reaches(each.load.through[-1], file.get("path"))]
        file.extend("derived_from", [parent.values["name"] for parent in parents])


def join_loaded(sources: list[SourceClaim], found: list[Loaded], declared: Declared, *, observed: bool) -> None:
    """Complete `sources` from the loads, and add to it or to the offers those that it lacks."""
    has_list = any(source.is_on_a_list for source in sources)
    is_traced = any(each.is_traced for each in found)
    shown = _completed(sources, found)
    kept = [each for each in sources if each in shown.values() or _stands_alone(each, sources, is_traced)]
    for source in (each for each in sources if each not in kept and each.is_said_to_train):
        declared.todos.append(f"{source.place.cite} names {source.address}, which no run loads; add it if it was used")
    sources[:] = kept
    stated = [*sources, *(each.claim for each in found if each.is_trained_on)]
    for each in found:
        if each.claim in shown or _adds_nothing(each, stated, declared):
            continue
        # A file that is not shipped may be the README's source under another name.
        is_declared = each.is_named and each.claim.shapes_model and not has_list
        is_declared &= "unshipped" not in each.claim.values or not any(source.shapes_model for source in kept)
        if (is_declared or observed) and not _is_in_doubt(each, found):
            sources.append(each.claim)
        elif each.load.use != "unknown" or "repo" in each.claim.values or not is_traced:
            declared.offered.append(each.claim)
