"""The base model, where no declaration states it in so many words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from provenance.drafting.claims import Declared, Text
from provenance.drafting.mentions import Mention, Mentions
from provenance.drafting.names import MODEL_NAME, PLACEHOLDER, is_model, published_as
from provenance.drafting.runs import Load, Runs, loads_model, target_of, text_at
from provenance.drafting.vocabulary import phrase
from provenance.evidence.facts import Transfer
from provenance.evidence.reading import CODE
from provenance.evidence.targets import is_api_model, is_local

_TUNING = phrase(r"fine ?tun\w{1,3}|post ?train\w{0,3}|q?lora|peft|sft|dpo|grpo|ppo|rlhf|reinforcement|base model")
_QUOTED_ID = re.compile(r"""(?:["']|: )([A-Za-z][\w.-]{1,60}/[\w.-]{2,95})(?=["']|$)""", re.M)


class _Candidate(NamedTuple):
    repo: Text
    is_declared: bool = True
    mention: Mention | None = None
    launches: int = 0
    # False for a config that nothing is seen to start.
    is_launched: bool = False
    revision: str | None = None

    @property
    def rank(self) -> tuple[float, ...]:
        """The likeliest base is launched, and is the one that the README names most fully, and then first."""
        share, position = self.mention or (0, 0)
        return self.is_declared, self.is_launched, share, -position, self.launches


def _hub_id(folder: Text, known: list[str]) -> Text | None:
    """The id of the model that a folder on the machine that trained is named for."""
    cached = re.search(r"models--([^/]+?)--([^/]+)", folder.value)
    name = folder.value.rpartition("/")[2]
    same = (repo for repo in known if repo.rpartition("/")[2].lower() == name.lower())
    repo = f"{cached[1]}/{cached[2]}" if cached else next(same, None) or published_as(name)
    return folder.saying(repo, f"from the folder's name, {folder.value}") if repo else None


def _candidates(loads: list[Load], runs: Runs, said: Mentions, known: list[str]) -> Iterator[_Candidate]:
    by_target: dict[str, list[Load]] = {}
    for load in loads:
        by_target.setdefault(target_of(load), []).append(load)
    for target, same in by_target.items():
        naming = next(filter(None, map(runs.naming, same)), None)
        named = naming or text_at(same[0].evidence, target)
        fetched = [load for load in same if isinstance(load, Transfer)]
        is_id = fetched or (is_model(target) and "/" in target and not is_local(target, ()))
        repo = named if is_id else None if runs.is_output(target) else _hub_id(named, known)
        is_stock = not naming and all(runs.is_stock(load.evidence.path) for load in same) and not said.exactly(target)
        if repo and not is_stock and not PLACEHOLDER.search(repo.value):
            mention = said.loosely(repo.value)
            yield _Candidate(
                is_declared=bool(naming or mention),
                mention=mention,
                is_launched=any(launch.known_from != "config" for load in same for launch in load.trained_by),
                launches=len({launch for load in same for launch in load.trained_by}),
                repo=repo,
                revision=next((load.revision for load in fetched if load.revision), None),
            )


def _by_name(named: Iterable[Text], *, is_declared: bool = True) -> list[_Candidate]:
    """The model that is named most often without an id, by the fullest form of its name."""
    ids = [name.saying(repo, f"the usual id of {name.value}") for name in named if (repo := published_as(name.value))]
    names = [repo.value.partition("/")[2].lower() for repo in ids]
    if not names:
        return []
    commonest = Counter(names).most_common(1)[0][0]
    fullest = max(
        (repo for repo, name in zip(ids, names, strict=True) if name.startswith(commonest)),
        key=lambda repo: len(repo.value),
    )
    return [_Candidate(fullest, is_declared)]


def _written_in_code(runs: Runs, said: Mentions) -> Iterator[_Candidate]:
    """Ids that the README names too, for a trainer whose way of loading a model is not known."""
    found: dict[str, list[Text]] = {}
    for text in runs.texts(*CODE, "config"):
        for quoted in text.find_all(_QUOTED_ID):
            found.setdefault(quoted.value, []).append(quoted)
    for repo, places in found.items():
        is_other = is_api_model(repo) or is_local(repo, ()) or runs.is_output(repo) or PLACEHOLDER.search(repo)
        if is_model(repo) and not is_other:
            mention = said.loosely(repo)
            yield _Candidate(places[0], bool(mention), mention, len(places))


def settle_base(declared: Declared, runs: Runs, said: Mentions, *, observed: bool) -> None:
    """State the likeliest base if none is stated, or offer it if only code names it."""
    if "base model" in declared.values:
        return
    models = [load for load in runs.loads if loads_model(load)]
    known = [text.value for text in declared.models]
    known += [target_of(load) for load in runs.every if loads_model(load) and isinstance(load, Transfer)]
    trained = list(_candidates([load for load in models if load.use == "training"], runs, said, known))
    in_prose = [_Candidate(text) for text in declared.tuned_models[:1]]
    # A model that is trained from scratch has a README that names other models too.
    is_tuned = not trained and (said.has(_TUNING) or any(load.use == "training" for load in models))
    others = list(_written_in_code(runs, said)) if is_tuned or (models and not trained) else []
    by_name = _by_name(declared.model_names) if is_tuned else []
    scripts = runs.texts("shell") if is_tuned else ()
    in_scripts = _by_name((name for text in scripts for name in text.find_all(MODEL_NAME)), is_declared=False)
    # What the README says was tuned outranks a script's default of another family.
    tuned = in_prose or _by_name(declared.tuned_names)
    launches = [launch for load in models for launch in load.trained_by]
    if tuned and trained and all(launch.known_from == "defaults" for launch in launches):
        words = Mentions([*declared.tuned_models, *declared.tuned_names])
        trained = trained if any(words.loosely(each.repo.value) for each in trained) else tuned
    groups = [
        sorted(group, key=lambda each: each.rank, reverse=True)
        for group in (trained, in_prose, others, by_name, in_scripts)
        if group
    ]
    ranked = next((group for group in groups if group[0].is_declared), groups[0] if groups else [])
    if not ranked:
        return
    best = ranked[0]
    if not (best.is_declared or observed):
        declared.offered_base = best.repo
        return
    declared.state("base model", best.repo)
    declared.state("base revision", best.repo.saying(best.revision or ""))
    if rest := [each.repo for each in trained if each.repo.value != best.repo.value]:
        listed = ", ".join(f"{repo.value} ({repo.cite})" for repo in rest)
        declared.todos.append(f"keep the base of the run that made the model; other runs start from {listed}")
