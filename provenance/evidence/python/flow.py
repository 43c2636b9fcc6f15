"""Where loaded data ends up: in a trainer, an evaluation, a filter or a file."""

import re
from collections.abc import Iterable, Sequence

from provenance.evidence.facts import Use
from provenance.evidence.python.values import (
    UNKNOWN,
    Call,
    Load,
    Value,
    data_loads,
    derived,
    loads_of,
    mapping,
    sequence,
    used_whole,
)
from provenance.evidence.targets import local_path
from provenance.evidence.uses import use_named

_TRAIN_KEYWORDS = {"train_dataset", "train_dataloaders", "train_dataloader", "train_data", "training_file"}
_TRAIN_KEYWORDS |= {"train_objectives", "train_loader"}
_EVAL_KEYWORDS = re.compile(r"(?:eval|val|valid|validation|test|dev)_(?:data\w*|loader|set|file)|evals|evaluator")
_OPTIMISERS = re.compile(r"Adam\w*|SGD|Adafactor|RMSprop|Lion|Muon|get_peft_model|prepare_model_for_kbit_training")
_SAVES = re.compile(
    r"to_(?:json|csv|parquet|pickle|feather)|save_to_disk|tofile|(?:write|sink)_(?:parquet|ndjson|json|csv|ipc)"
    r"|save_pretrained|save_model|extractall"
)
_DUMPS = re.compile(
    r"dump|(?:write|save|dump)_?(?:jsonl?|table|rows|file|data\w*)?|savez?(?:_compressed)?|savetxt|copy\w*|move"
)
# These keep a data set's rows and splits, whatever they are given.
_SELECTS = {"filter", "select", "shuffle", "sort", "take", "skip", "shard", "remove_columns", "select_columns"}
_SELECTS |= {"rename_column", "rename_columns", "cast_column", "cast", "with_format", "flatten", "drop", "difference"}
_FILTERS = re.compile(r"(?:drop|filter|dedup|purge|scrub)")
_SCORES = {"evaluate", "predict", "validate", "test", "score", "generate", "chat", "compute", "simple_evaluate"}
WITHOUT_GRADIENTS = ("no_grad", "inference_mode")
# The entry under which a data module keeps what its `train_dataloader` returns.
TRAINING_BATCHES = "train_dataloader()"
_COMPARES = {"isdisjoint", "intersection", "isin", "is_in", "issubset", "query", "jaccard"}


def mark(loads: Iterable[Load], use: Use, *, models: bool = False) -> None:
    """Give this use to the loads of data, or with `models` to those of models."""
    for load in loads:
        if load.is_model == models:
            load.flows.add(use)


def compare(left: Value, right: Value) -> None:
    """Rows of one origin are looked up among those of another."""
    if data_loads(left.loads - right.loads):
        mark(right.loads - left.loads, "removal")


def _write(loads: Iterable[Load], paths: Iterable[str]) -> None:
    for load in loads:
        load.written += [path for path in paths if path not in load.written]


def _write_text(call: Call, loads: frozenset[Load], paths: Sequence[str]) -> None:
    _write(loads, paths)
    if not data_loads(loads) and call.module.place.launch.known_from != "nothing":
        call.module.place.search.ledger.composed.update(filter(None, map(local_path, paths)))


def _train(call: Call, data: list[Value], model: Value) -> None:
    call.module.command.sinks.append((call, bool(data)))
    data = [(value.entries or {}).get(TRAINING_BATCHES, value) for value in data]
    used_whole(data)
    for load in loads_of(data):
        if load.may_be_rows and load.finding:
            load.finding.change(is_model=False)
    mark(loads_of(data), "training")
    mark((load for load in model.loads if load.is_trainable), "training", models=True)


def note_training(call: Call) -> None:
    """Mark the data and the model that the call trains on or evaluates."""
    method = call.method
    if call.keywords and (rows := [value for name, value in call.keywords.items() if name in _TRAIN_KEYWORDS]):
        _train(call, rows, call.get(0, "model"))
    elif method.endswith("Trainer") and len(call.positional) > 3:
        _train(call, [call.positional[3]], call.positional[0])
    elif method in ("fit", "partial_fit", "fit_generator", "train_on_batch", "forward_backward"):
        is_trainer = "trainer" in call.name.lower()
        data = [call.get(1, "datamodule")] if is_trainer else [call.get(0, "x", "X"), call.get(1, "y")]
        # A vectoriser is fitted as well, often to find overlap.
        if not re.search(r"vector|tfidf|scaler|neighbo|encoder\.|pca", call.name, re.I):
            _train(call, data, call.get(0, "model") if is_trainer else call.receiver)
    elif method == "backward":
        _train(call, [call.receiver, *call.positional], UNKNOWN)
    elif _OPTIMISERS.fullmatch(method):
        _train(call, [], call.get(0, "params", "model"))
    elif method == "train" and not call.arguments:
        _train(call, [], UNKNOWN if "trainer" in call.name.lower() else call.receiver)
    elif method.endswith("DataLoader"):
        used_whole(call.arguments)
        for load in call.get(0, "dataset").loads:
            load.is_batched = True
            load.is_named = False
    for name, value in call.keywords.items():
        if _EVAL_KEYWORDS.fullmatch(name):
            mark(value.loads, "evaluation")
        elif name in ("output_dir", "default_root_dir"):
            for text in value.texts:
                call.module.place.at(call.line).note_output(text)
    if method in _SCORES:
        mark(loads_of(call.arguments), "evaluation")
    is_hash = call.name.startswith(("hashlib.", "xxhash.", "blake3."))
    for load in loads_of(call.arguments) if is_hash or method == "load_state_dict" else ():
        load.is_hashed |= is_hash
        load.may_be_rows = False


def _note_writes(call: Call) -> bool:
    method, receiver = call.method, call.receiver
    handles = [path for value in (receiver, *call.arguments) for path in value.writes]
    if handles and re.match(r"write(?!r$)|dump|print$|copyfileobj|to_|save", method):
        used_whole([receiver, *call.arguments])
        _write_text(call, loads_of([receiver, *call.arguments]), handles)
    elif method in ("write_text", "write_bytes"):
        _write_text(call, call.get(0).loads, receiver.texts)
    elif _SAVES.fullmatch(method):
        used_whole([receiver])
        paths = call.get(0, "path", "path_or_buf", "dataset_path", "save_directory").texts
        is_model = method in ("save_pretrained", "save_model")
        _write((load for load in receiver.loads if load.is_model == is_model), paths)
        for path in paths:
            call.module.place.at(call.line).note_output(path)
    elif _DUMPS.fullmatch(method) and len(call.arguments) > 1:
        paths = tuple(text for value in call.arguments if not value.loads for text in value.texts if "." in text)
        _write(loads_of(call.arguments), paths)
        for path in call.get(1).texts if call.name == "torch.save" else ():
            call.module.place.at(call.line).note_output(path)
    else:
        return False
    return True


def outside_result(call: Call) -> Value:
    """The result of a call into code that cannot be seen: made of all that went in, unless it is known to select."""
    method, receiver, arguments = call.method, call.receiver, call.arguments
    note_training(call)
    if _note_writes(call):
        return UNKNOWN
    if method in _COMPARES:
        given = derived(arguments)
        compare(*((given, receiver) if method == "query" else (receiver, given)))
        return UNKNOWN if method != "query" else derived([receiver])
    if method in _SELECTS and receiver.loads:
        if method in ("filter", "difference"):
            mark(loads_of(arguments) - receiver.loads, "removal")
        return receiver
    if method == "map" and receiver.loads:
        if receiver.entries:
            added = loads_of(arguments) - receiver.loads
            return mapping({key: part.carrying(added) for key, part in receiver.entries.items()})
        return receiver.carrying(loads_of(arguments))
    if method == "prepare" and len(call.positional) > 1:
        return sequence(call.positional)
    if method.endswith("ratio") or method in ("SequenceMatcher", "distance"):
        pair = [value for value in arguments if value.loads]
        compare(*(pair if len(pair) == 2 else (UNKNOWN, UNKNOWN)))
        return UNKNOWN
    if method.endswith("Trainer"):
        return derived([call.get(0, "model")])
    used_whole([receiver, *arguments])
    named = use_named(method)
    if (named == "removal" or _FILTERS.match(method)) and len(arguments) > 1:
        compare(arguments[0], derived(arguments[1:]))
        return derived(arguments[:1])
    if named == "training" and "split" not in method and re.match(r"(?:run_)?(?:train|fine_?tune)", method):
        data = [value for name, value in call.keywords.items() if use_named(name) in ("training", "unknown")]
        handed = loads_of([*call.positional, *data])
        call.module.command.sinks += [(call, True)] if data_loads(handed) else []
        mark((load for load in handed if "evaluation" not in load.hints), "training")
    writes = tuple([path for value in (receiver, *arguments) for path in value.writes])
    if method.endswith("Writer") and not writes:
        writes = call.get(0).texts
    return Value(loads=loads_of([receiver, *arguments]), name=call.name, writes=writes)
