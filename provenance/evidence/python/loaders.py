"""Calls that download, upload or open something."""

import builtins
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from provenance.evidence.facts import TargetKind
from provenance.evidence.ledger import Finding
from provenance.evidence.model_apis import HOST_KEYWORDS
from provenance.evidence.place import Site
from provenance.evidence.python.values import (
    NONE,
    UNKNOWN,
    Call,
    Load,
    Value,
    by_name,
    combined,
    data_loads,
    derived,
    either,
    loads_of,
    mapping,
    sequence,
)
from provenance.evidence.settings import BUILDERS
from provenance.evidence.targets import FETCHED, HOLE, Target, is_known, is_model_api, is_url, known, locate, starred
from provenance.files.types import is_data

_READERS = re.compile(
    r"(?:.*\.)?(?:(?:read|scan)_(?:csv|json|jsonl|ndjson|parquet|table|feather|ipc|excel|pickle)|load_from_disk|loadtxt"
    r"|from_(?:json|csv|parquet|text)|genfromtxt|fromfile|ParquetFile|ImageFolder|TextLineDataset|TFRecordDataset"
    r"|load_jsonl?|memmap|from_sql|WebDataset|ZipFile|unpack_archive)|(?:numpy|np|joblib)\.load|pyarrow\.dataset\.dataset"
    r"|fileinput\.(?:input|FileInput)|sqlite3\.connect|h5py\.File|linecache\.getlines"
)
_WEIGHT_READERS = re.compile(r"torch\.load|(?:.*\.)?(?:load_file|safe_open|InferenceSession|load_from_checkpoint)")
_MODEL_LOADERS = {"from_pretrained", "SentenceTransformer", "CrossEncoder", "LLM", "pipeline", "load_adapter"}
_MODEL_KEYWORDS = ("pretrained_model_name_or_path", "model_name_or_path", "model_name", "model_id", "repo_id")
_NOT_TRAINED = re.compile(r"Tokenizer|Processor|Config|Extractor|Scheduler|\bLLM$|\bpipeline$")
_HTTP = re.compile(r"(?:requests|httpx|aiohttp|urllib3|curl_cffi)\b|.*(?:session|client|http)\.\w+$", re.I)
_FETCHERS = {"urlopen", "urlretrieve", "download_url", "download_url_to_file", "load_state_dict_from_url", "get_file"}
_FETCHERS |= {"download_and_extract_archive", "download_and_extract"}
_HTTP_METHODS = {"get", "post", "put", "request", "stream"}
_S3 = re.compile(r"boto|s3", re.I)
_TORCH_DATASET = re.compile(r"torch(?:vision|audio|text)\.datasets\.([A-Z]\w+)")
_BUNDLED_DATASET = re.compile(r"keras\.datasets\.(\w+)\.load_data$|^sklearn\.datasets\.fetch_(?!openml)(\w+)$")
_KAGGLE = re.compile(r"kagglehub\.(dataset|model|competition)_download")
_UNTRAINED = ((), ("False",))
_ADDRESS = re.compile(r"(?:https?|hf|s3|gs)://.")
_FETCHES_DATA = re.compile(r"(?:load|get|fetch|read|build|make)\w*?(?:data|corpus|docs|examples|rows|task)", re.I)
# A name that may be any of more, as one from a catalogue of data sets is, says nothing of which was meant.
_ALTERNATIVES = 24
# A call with more is handed a table of some kind, and no list of sources.
_NAMES_TRIED = 50
# Libraries whose calls are known by name. A vendored copy of one is not followed.
LIBRARIES = {"torch", "numpy", "pandas", "datasets", "transformers", "trl", "peft", "accelerate", "huggingface_hub"}


@by_name
def _reads_file(name: str) -> bool:
    return bool(_READERS.fullmatch(name) or _WEIGHT_READERS.fullmatch(name))


def loads_weights(call: Call) -> bool:
    """Whether the call loads a model's weights, and not only its tokenizer or config."""
    if call.method in _MODEL_LOADERS:
        return call.method in ("LLM", "pipeline") or not _NOT_TRAINED.search(call.name)
    return _reads_file(call.name) and _WEIGHT_READERS.fullmatch(call.name) is not None


class Loaders:
    """Makes the loads of one call."""

    def __init__(self, call: Call, register: Callable[[Finding | None], Load]) -> None:
        self.call = call
        self._register = register

    @cached_property
    def site(self) -> Site:
        """Where the call stands."""
        return self.call.module.place.at(self.call.line, self.call.last)

    def _value(self, findings: Iterable[Finding], *sources: Value) -> Value:
        # A load with no finding still tells one body of data from another.
        made = frozenset(map(self._register, findings)) or frozenset([self._register(None)])
        paths = [source for source in sources if any(FETCHED in text for text in source.strings())]
        return Value(loads=made | loads_of(paths))

    def _read(self, paths: Value, *, is_model: bool = False) -> Value:
        paths = derived([paths]) if len(paths.texts) > _ALTERNATIVES else paths
        found = [finding for path in paths.strings() for finding in self.site.read(path, is_model=is_model)]
        if not found and not is_model and not data_loads(paths.loads):
            found = [self.site.unknown_read()]
        return self._value(found, paths)

    def tentative(self) -> frozenset[Load]:
        """What a library that is not known may fetch or read by itself, to judge by what it is given."""
        call = self.call
        library = call.name.partition(".")[0]
        is_imported = call.receiver is NONE or (call.receiver.name and not call.receiver.loads)
        if not is_imported or library in sys.stdlib_module_names or call.name in vars(builtins):
            return frozenset()
        if data_loads(loads_of(call.arguments)):
            return frozenset()
        findings: list[Finding] = []
        given = [*call.positional, *(value for name, value in call.keywords.items() if name not in HOST_KEYWORDS)]
        names = dict.fromkeys(text for value in given for text in value.strings() if " " not in text)
        for text in list(names)[:_NAMES_TRIED]:
            if (_ADDRESS.match(text) and not is_model_api(text)) or is_data(text):
                findings += self.site.read(text)
            elif is_known(text) and "." in call.name and library not in LIBRARIES and self.site.names_benchmark(text):
                findings += self.site.transfer(Target("dataset", text))
        if not findings and _FETCHES_DATA.search(call.method) and "." in call.name and library not in LIBRARIES:
            findings = [self.site.unknown_read()]
        loads = frozenset(map(self._register, findings))
        for load in loads:
            load.is_tentative = True
        return loads

    def _known(self, position: int | None, *names: str) -> list[str | None]:
        return [known(text) for text in self.call.get(position, *names).texts] or [None]

    def result(self) -> Value | None:
        """The call's value with its loads registered, or None if it loads nothing."""
        call, method = self.call, self.call.method
        if method in ("load_dataset", "load_dataset_builder") or call.name.endswith("MsDataset.load"):
            return self._dataset(call.get(0, "path", "dataset_name"))
        if method in ("snapshot_download", "hf_hub_download", "dataset_snapshot_download"):
            return self._snapshot()
        if method in _MODEL_LOADERS:
            return self._model()
        if method == "open" or method in ("read_text", "read_bytes"):
            return self._open()
        if _reads_file(call.name):
            is_model = not _READERS.fullmatch(call.name)
            source = call.get(0, "path", "source", "filepath_or_buffer", "path_or_buf", "dataset_path", "root", "f")
            if method == "from_sql":
                source = combined([call.get(1, "con")], lambda address: address.removeprefix("sqlite:///"))
            loaded = self._read(source, is_model=is_model)
            for load in loaded.loads:
                load.may_be_rows = is_model
            return loaded.carrying(source.loads)
        return self._upload() or self._web() or self._storage() or self._catalogue()

    def _dataset(self, names: Value) -> Value:
        call = self.call
        names = derived([names]) if len(names.texts) > _ALTERNATIVES else names
        files = call.get(3, "data_files")
        folder, split = call.get(2, "data_dir"), call.get(4, "split")
        if not BUILDERS.isdisjoint(names.texts) and set(names.texts) - BUILDERS - {HOLE}:
            # One branch reads local files and another reads from the Hub.
            local = tuple(text for text in names.texts if text in BUILDERS)
            remote = tuple(text for text in names.texts if text not in BUILDERS)
            return either(self._dataset(replace(names, texts=texts)) for texts in (local, remote))
        if not BUILDERS.isdisjoint(names.texts) or (
            files.texts and names.texts == (HOLE,) and HOLE not in files.strings()
        ):
            if files.entries and split.constant and split.constant in files.entries:
                return self._read(files.entries[split.constant])
            if files.entries and not split.texts:
                return mapping({key: self._read(paths) for key, paths in files.entries.items()})
            return self._read(files if files.texts else folder)

        inside = tuple(dict.fromkeys(map(starred, files.strings() or [f"{path}/*" for path in folder.texts])))

        def load(splits: list[str]) -> Value:
            findings = [
                finding
                for name in names.candidates
                for config in self._known(1, "name", "subset_name", "version_tag")
                for finding in self.site.load(
                    "dataset",
                    name,
                    config=config,
                    splits=tuple(splits) if all(map(is_known, splits)) else None,
                    revision=self._known(None, "revision")[0],
                    files=inside,
                )
            ]
            return self._value(findings, names)

        if split.items:
            return sequence(load(item.strings()) for item in split.items)
        loaded = load(split.strings())
        return loaded if split.texts else replace(loaded, bundles=loaded.loads - names.loads)

    def _snapshot(self) -> Value:
        call = self.call
        is_data = "dataset" in call.get(None, "repo_type").texts or call.method.startswith("dataset")
        kind: TargetKind = "dataset" if is_data else "unknown" if HOLE in call.get(None, "repo_type").texts else "model"
        files = call.get(1 if call.method == "hf_hub_download" else None, "filename", "allow_patterns").strings()
        folder = "".join(f"{text}/" for text in call.get(None, "subfolder").texts[:1])
        findings = [
            finding
            for name in self._known(0, "repo_id", "model_id")
            for finding in self.site.transfer(
                Target(kind, name),
                revision=self._known(None, "revision")[0],
                files=tuple(starred(folder + file) for file in files),
                destination="".join(call.get(None, "local_dir").texts[:1]),
            )
        ]
        return replace(self._value(findings), texts=(FETCHED,))

    def _model(self) -> Value | None:
        call = self.call
        is_second = call.method == "pipeline" or bool(re.search(r"(?<!Auto)PeftModel\w*\.", call.name))
        keywords = _MODEL_KEYWORDS if "Peft" in call.name else (*_MODEL_KEYWORDS, "model")
        names = call.get(1 if is_second else 0, *keywords)
        if call.method == "pipeline" and not (call.name.startswith("transformers") or "model" in call.keywords):
            return None
        if names.texts == (HOLE,) and any(load.is_model for load in names.loads):
            return None
        revision = self._known(None, "revision")[0]
        found = [each for name in names.candidates for each in self.site.load("model", name, revision=revision)]
        loaded = self._value(found, names)
        for load in loaded.loads:
            load.is_trainable |= not _NOT_TRAINED.search(call.name)
        if "Fast" in call.name and "Tokenizer" not in call.name:
            # Unsloth returns the tokenizer too.
            return sequence([loaded, UNKNOWN])
        return loaded.carrying(call.get(0, "model").loads) if is_second else loaded

    def _open(self) -> Value:
        call = self.call
        is_method = call.method != "open" or bool(call.receiver.texts and not call.receiver.name)
        path = call.receiver if is_method else call.get(0, "file", "filename", "urlpath")
        mode = call.get(0 if is_method else 1, "mode").constant if call.method == "open" else None
        if mode and re.match(r"[bt]?[wax]", mode):
            for url in filter(is_url, path.texts):
                self._value(self.site.transfer(locate(url), "upload"))
            return Value(writes=path.texts)
        return UNKNOWN if call.name.startswith("webbrowser") else self._read(path).carrying(path.loads)

    def _send(self, targets: Iterable[Target | None], files: Value) -> Value:
        sent = tuple(starred(path) for path in files.strings() if path != HOLE)
        self._value(finding for target in targets for finding in self.site.transfer(target, "upload", files=sent))
        return UNKNOWN

    def _upload(self) -> Value | None:
        call = self.call
        if call.method == "push_to_hub":
            loads = call.receiver.loads
            is_data = any(load.finding for load in loads) and not any(load.is_model for load in loads)
            is_data |= not loads and bool(re.search(r"dataset|\bds\b", call.name, re.I))
            kind: TargetKind = "dataset" if is_data else "model"
            names = [None] if "trainer" in call.name.lower() else self._known(0, "repo_id")
            return self._send((Target(kind, name) for name in names), UNKNOWN)
        if call.method in ("upload_file", "upload_folder", "upload_large_folder", "create_commit"):
            if "repo_id" not in call.keywords and call.method == "upload_file":
                return None
            kind = "dataset" if "dataset" in call.get(None, "repo_type").texts else "model"
            targets = (Target(kind, name) for name in self._known(0, "repo_id"))
            return self._send(targets, call.get(None, "folder_path", "path_or_fileobj"))
        return None

    def _fetch(self, urls: Iterable[str], destination: Value, kind: TargetKind = "url") -> Value:
        into = "".join(destination.texts[:1])
        wanted = (url for url in urls if not is_model_api(url))
        return self._value(each for url in wanted for each in self.site.transfer(locate(url, kind), destination=into))

    def _web(self) -> Value | None:
        call, method = self.call, self.call.method
        if method in _FETCHERS or call.name in ("wget.download", "gdown.download", "gdown.download_folder"):
            urls = call.get(1 if method == "get_file" else 0, "url", "origin")
            if call.name.startswith("gdown") and "id" in call.keywords:
                urls = combined([call.keywords["id"]], lambda file: f"https://drive.google.com/uc?id={file}")
            saved = call.get(1 if method not in ("urlopen", "get_file") else None, "filename", "output", "out", "root")
            if method == "urlopen" and urls.loads and urls.texts == (HOLE,):
                return None
            fetched = self._fetch(urls.candidates, saved)
            return fetched if method == "urlopen" else replace(fetched, texts=(FETCHED,))
        if method == "clone_from":
            return self._fetch(call.get(0, "url").texts, call.get(1, "to_path"), "git")
        if method not in _HTTP_METHODS:
            return None
        position = 1 if method in ("request", "stream") else 0
        verb = (call.get(0, "method").constant or "get").lower() if position else method
        urls = call.get(position, "url")
        is_library = call.name.startswith(("requests.", "httpx.")) and call.name.count(".") == 1
        is_http = is_library or bool(_HTTP.match(call.name) and any(map(is_url, urls.texts)))
        is_http |= bool(re.match(r"(?:requests|httpx|aiohttp)\.\w*(?:Session|Client|session)\.\w+$", call.name))
        if not is_http or verb not in ("get", "post", "put"):
            return None
        if verb == "get":
            return self._fetch(urls.candidates, UNKNOWN)
        has_rows = data_loads(call.get(1, "data", "content").loads | call.get(None, "json").loads)
        sent = [url for url in urls.texts if "files" in call.keywords or (has_rows and (is_url(url) or verb == "put"))]
        self._send((locate(url) for url in sent if not is_model_api(url)), UNKNOWN)
        return None

    def _storage(self) -> Value | None:
        call, method = self.call, self.call.method

        def address(position: int) -> list[str]:
            buckets, keys = call.get(position, "Bucket"), call.get(position + 1, "Key")
            return [f"s3://{bucket}/{key}" for bucket in buckets.candidates for key in keys.candidates]

        if method == "download_file" and ".Bucket." in call.name and _S3.search(call.name):
            # The bucket's name was given to an earlier call.
            return self._fetch([HOLE], call.get(1, "Filename"), "storage")
        if method in ("download_file", "download_fileobj", "get_object") and _S3.search(call.name):
            return self._fetch(address(0), call.get(2, "Filename"))
        if method in ("upload_file", "upload_fileobj", "put_object") and _S3.search(call.name):
            return self._send(map(locate, address(1)), call.get(0, "Filename"))
        if method in ("download_to_filename", "download_as_bytes", "download_as_text"):
            return self._fetch([HOLE], call.get(0), "storage")
        if method == "upload_from_filename":
            return self._send([Target("storage", None)], call.get(0))
        if call.name.endswith("files.create") and "file" in call.keywords:
            return self._send([Target("unknown", None)], UNKNOWN).carrying(call.keywords["file"].loads)
        if call.name.startswith("duckdb") and method in ("sql", "query", "execute"):
            quoted = r"'([^'\s]+\.(?:parquet|jsonl?|csv)|\w+://[^'\s]+)'"
            paths = tuple(path for text in call.get(0).texts for path in re.findall(quoted, text))
            return self._read(Value(paths))
        return None

    def _catalogue(self) -> Value | None:
        """Libraries with their own lists of data sets and models."""
        call, name = self.call, self.call.name
        usual_split = []
        if found := _TORCH_DATASET.fullmatch(name):
            usual_split = ["test" if call.get(1, "train").constant == "False" else "train"]
            targets = [Target("dataset", found[1])]
        elif found := _BUNDLED_DATASET.search(name):
            targets = [Target("dataset", found[1] or found[2])]
        elif name in ("tensorflow_datasets.load", "tfds.load") or call.method == "fetch_openml":
            parts = [re.split(r"[/:]", text) if text else [] for text in self._known(0, "name")]
            targets = [Target("dataset", "".join(at[:1]) or None, config="".join(at[1:2]) or None) for at in parts]
        elif name == "torch.hub.load":
            repositories = [(text or "").partition(":") for text in self._known(0, "repo_or_dir")]
            targets = [
                Target("git", f"https://github.com/{at[0]}" if at[0] else None, at[2] or None) for at in repositories
            ]
        elif found := _KAGGLE.fullmatch(name):
            targets = [
                Target("url", at and f"https://www.kaggle.com/{found[1]}s/{at}") for at in self._known(0, "handle")
            ]
        elif name == "timm.create_model" and call.get(1, "pretrained").constant == "True":
            targets = [Target("model", at and f"timm/{at}") for at in self._known(0, "model_name")]
        elif name.startswith("torchvision.models.") and call.get(None, "weights", "pretrained").texts not in _UNTRAINED:
            targets = [Target("model", f"torchvision/{call.method}")]
        else:
            return None
        split = call.get(None, "split", "subset").strings() or usual_split
        splits = tuple(split) if all(map(is_known, split)) else None
        loaded = self._value(finding for target in targets for finding in self.site.transfer(target, splits=splits))
        for load in loaded.loads:
            load.is_trainable = load.is_model
        return loaded
