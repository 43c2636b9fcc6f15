"""What any training loop prints: its settings, its progress, what it saved and that it ended."""

import re

from provenance.evidence.logs.draft import Rank, Setting
from provenance.evidence.logs.notes import Notes
from provenance.evidence.logs.rule import (
    DECIMAL,
    IS,
    PATH,
    Action,
    Match,
    N,
    Rule,
    finishes,
    marks,
    names_evaluation,
    number,
    saves,
    sets,
)

_EPOCH = re.compile(r"""\bepoch["']?[ :=\[]{1,4}(\d{1,6}(?:\.\d{1,9})?)""", re.I)
_STEP = re.compile(r"""(?:\b|_)(?:step|iter|iteration)["']?[ :=\[]{1,12}(\d{1,12})""", re.I)
_NOT_THIS_RUN = re.compile(
    r"pass|\bok\b|done|complete|finish|succe|skip|\bno\b|\bnot\b|false|none|null|full|[=:] ?0", re.I
)
_SAVED_THING = r"(?:(?:final|best|merged|trained|pre-trained|lora|full) )?(?:model|checkpoint|adapter|weights|ckpt)s?"


def _position(notes: Notes, match: Match) -> None:
    epoch, step = _EPOCH.search(match.string), _STEP.search(match.string)
    notes.progress(float(epoch[1]) if epoch else 0, int(step[1]) if step else 0)


def _loss(notes: Notes, match: Match) -> None:
    if not names_evaluation(match.string[max(0, match.start() - 12) : match.start()]):
        _position(notes, match)
        # The Trainer's closing `train_loss` is the mean over the whole run.
        is_mean = match.string.endswith("train_", 0, match.start()) and (
            notes.name.endswith(".json") or "train_runtime" in match.string
        )
        if match["n"] and not is_mean:
            notes.loss(float(match["n"]))
        elif not match["n"]:
            notes.mishap("a loss that is no number")


def _crash(notes: Notes, match: Match) -> None:
    notes.mishap("an error")


def _out_of(name: Setting) -> Action:
    def action(notes: Notes, match: Match) -> None:
        # Beside an epoch, `step 3/40` may count the steps of one epoch or of all.
        _position(notes, match)
        rank = Rank.BAR if name == "steps" and _EPOCH.search(match.string) else Rank.MENTION
        notes.set(name, number(match), rank, closing=True)

    return action


def _bar(notes: Notes, match: Match) -> None:
    """Evaluation draws unnamed bars too, but shorter ones."""
    longest = notes.current.settings.get("steps", (0,))[0]
    if match["n"] and notes.current.trained and int(match["n"]) > longest:
        notes.set("steps", int(match["n"]), Rank.SOURCE, closing=True)


def _smoke(notes: Notes, match: Match) -> None:
    if not _NOT_THIS_RUN.search(match.string[max(0, match.start() - 20) : match.end() + 30]):
        # A path that is saved to names the run that is ending, not the next one.
        notes.mark("smoke", closing=bool(re.search(r"\b(?:sav(?:ed|ing)|wrote)\b", match.string, re.I)))


def _output(notes: Notes, match: Match) -> None:
    if match["path"].lower() not in ("none", "null"):
        notes.will_save(match["path"].rstrip(")]};")[:500])


def _saved_path(notes: Notes, match: Match) -> None:
    if re.search(r"/|\\|\d|\.\w", match["path"]) and not match["path"].isdigit():
        saves(notes, match)


RULES = [
    Rule(
        r"""loss["']?(?: {0,3}[:=] {0,3}["']?| {1,3})(?:(?P<n>\d{1,9}\.\d{1,20}(?:e-\d\d?)?)|nan\b)""",
        _loss,
        "progress",
    ),
    Rule(rf"\bepoch[ :\[]{{1,3}}\d{{1,6}}(?: ?/ ?| of ){N}", _out_of("epochs"), "progress"),
    Rule(rf"\b(?:step|iter|iteration)[ :=\[]{{1,12}}\d{{1,12}}(?: ?/ {{0,12}}| of ){N}", _out_of("steps"), "progress"),
    Rule(r"^ *(?:Train\w{0,3}: +)?\d{1,3}%\|[^|]{0,600}\| *\d{1,12}/(?P<n>\d{1,12})|\d%\|", _bar, "progress"),
    Rule(rf"\b(?:num_train_|num_|n_|max_|total_)?epochs{IS}{DECIMAL}", sets("epochs", Rank.TOTAL), "quiet"),
    Rule(r"(?:^|[,(|] ?|for |x )(?P<n>\d{1,6}(?:\.\d{1,3})?) epochs?\b", sets("epochs", Rank.MENTION), "quiet"),
    Rule(rf"(?:^|[,|] ?|\d |total[_ ]|max_)steps{IS}{N}", sets("steps", Rank.TOTAL), "quiet"),
    Rule(rf"(?:^|[,(|] ?|for ){N} (?:total )?steps\b", sets("steps", Rank.MENTION), "quiet"),
    Rule(
        rf"\b(?:global|effective|total)[_ ]batch(?:[_ ]size)?(?:{IS}| ){N}", sets("global_batch", Rank.NAMED), "quiet"
    ),
    Rule(rf"\b(?:per_device_train_)?(?:batch(?:[_ ]size)?|bs){IS}{N}", sets("device_batch", Rank.MENTION), "quiet"),
    Rule(rf"\bgrad\w{{0,4}}[_ ]accum\w{{0,13}}{IS}{N}", sets("accumulation", Rank.MENTION), "quiet"),
    Rule(
        rf"\b(?:(?:val|val_set|test|eval)_(?:size|frac\w{{0,4}}|ratio)|split_dataset_ratio|validation_split){IS}"
        r"(?P<n>0\.\d{1,9})",
        sets("eval_fraction"),
        "quiet",
    ),
    Rule(rf"\b(?:output|out|save)[_ ]dir{IS}{PATH}", _output, "quiet"),
    Rule(rf"\b(?:sav(?:ed|ing)|wrote)(?: {_SAVED_THING}){{0,2}}(?::| to:?| in| ->| →) {PATH}", saves),
    Rule(rf"\bsav(?:ed|ing)(?: {_SAVED_THING}){{0,2}} (?:at )?{PATH}", _saved_path),
    Rule(r"\b(?:training|fine-?tuning) (?:is |has )?(?:complete|finished|done)|finished training", finishes),
    Rule(r"\b(?:start|begin)\w{0,4} (?:\w{1,10} )?training(?:\.|!|\s*$| on | for | with )", marks("started"), "quiet"),
    Rule(r"Traceback \(most recent|OutOfMemoryError|out of memory|ChildFailedError|^Killed\b", _crash),
    Rule(r"\bsmoke|\bdry[ _-]?run", _smoke, "quiet"),
]
