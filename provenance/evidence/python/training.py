"""Calls that show how a run trains and where it saves its model."""

import re

from provenance.evidence.python.values import Call, loads_of
from provenance.evidence.targets import local_path

_ADDS_ADAPTERS = re.compile(r"get_peft_model|add_adapter|inject_adapter_in_model|\w*LoraConfig")
_MERGES = re.compile(r"merge_and_unload|merge_adapter|(?:save_pretrained|push_to_hub)_merged")
_UPDATES = re.compile(r"\w*Trainer|Adam\w*|SGD|Adafactor")
_SAVES = re.compile(r"(?:save|export)\w*")
# A script with any of these may leave some weights as they are.
_MAY_FREEZE = re.compile(r"lora|peft|adapter|requires_grad|freez", re.I)


def _updates_whole_model(call: Call) -> bool:
    if not _UPDATES.fullmatch(call.method):
        return False
    is_handed = any(load.is_trainable for load in call.get(0, "model", "params").loads)
    return is_handed and not _MAY_FREEZE.search(call.module.place.text)


def _saves_model(call: Call) -> bool:
    if not _SAVES.fullmatch(call.method) or "tokenizer." in call.name.lower():
        return False
    return call.method == "save_model" or any(load.is_trainable for load in loads_of([call.receiver, *call.arguments]))


def _save(call: Call, texts: list[str]) -> None:
    site = call.module.place.at(call.line, call.last)
    for text in texts:
        site.note_output(text)
        if path := local_path(text):
            site.place.launch.method.saves[path] = site.evidence


def note_method(call: Call) -> None:
    """Note what a call into a library shows of the launch's method."""
    place, name = call.module.place, call.method
    method = place.launch.method
    if place.launch.known_from == "nothing":
        return
    if _ADDS_ADAPTERS.fullmatch(name):
        method.suggest("LoRA", place.cite(call.line, call.last))
    elif _MERGES.fullmatch(name) and call.get(None, "save_method").constant != "lora":
        method.merged_at = place.cite(call.line, call.last)
        place.search.ledger.merges.append(method.merged_at)
    elif _updates_whole_model(call):
        method.suggest("full", place.cite(call.line, call.last))
    if call.keywords and (epochs := call.get(None, "num_train_epochs", "max_epochs").constant):
        method.note_setting("epochs", epochs, place.cite(call.line, call.last))
    if "output_dir" in call.keywords:
        _save(call, list(call.keywords["output_dir"].texts))
    if _saves_model(call):
        places = [*call.positional, call.get(None, "output_dir", "save_directory", "path")]
        _save(call, [text for value in places if not value.loads for text in value.texts][:1])
