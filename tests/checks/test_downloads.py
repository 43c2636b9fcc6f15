import pytest

from benchmarks_registry.catalog import load_catalog
from provenance.checks.acquisition import acquisition_checks
from provenance.checks.split import split_checks
from provenance.core.citations import EvidenceFile
from provenance.evidence.facts import Facts, FileRead, Transfer
from provenance.evidence.reads import FileNames
from provenance.evidence.references import forbidding
from tests.audits import audit_of

CITED = EvidenceFile("run.py", "run.py").cite(1, "code")
GSM8K_TRAIN = {"name": "sums", "hub": {"repo": "openai/gsm8k", "split": "train", "revision": "ab12ab12"}}


def judged(transfers, sources=(), reads=()):
    audit = audit_of(sources, Facts(transfers=transfers, reads=list(reads)))
    checks = acquisition_checks(audit) + split_checks(audit)
    return {(check.aspect, check.status) for check in checks if check.aspect not in ("search", "names", "fetched")}


def download(target, kind="dataset", **details):
    return Transfer("download", kind, target, CITED, **details)


@pytest.mark.parametrize(
    ("transfer", "expected"),
    [
        (download("openai/gsm8k", splits=("test",), failed=True), {("failed", "declared")}),
        (download(None, "unknown"), {("unknown-target", "unverified")}),
        (download("openai/gsm8k", splits=("train",)), {("undeclared", "unverified")}),
        (download("openai/gsm8k", use="evaluation"), {("undeclared", "unverified"), ("download", "unverified")}),
        (download("openai/gsm8k", use="removal"), {("undeclared", "unverified"), ("download", "unverified")}),
        (download("openai/gsm8k"), {("undeclared", "contradicted"), ("download", "unverified")}),
        (download("openai/gsm8k", is_command=False), {("undeclared", "unverified"), ("download", "unverified")}),
    ],
)
def test_an_undeclared_download_is_judged_by_what_it_holds_and_its_use(transfer, expected):
    assert judged([transfer]) == expected


@pytest.mark.parametrize(
    ("transfers", "expected"),
    [
        ([], {("source", "unverified")}),
        ([download("gsm8k", splits=("train[:10%]",))], {("source", "verified")}),
        ([download("openai/gsm8k", use="training")], {("source", "verified"), ("download", "unverified")}),
        ([download("openai/gsm8k", splits=("train",), revision="cd34cd34")], {("source", "contradicted")}),
    ],
)
def test_a_declared_source_is_matched_with_its_commands(transfers, expected):
    assert judged(transfers, [GSM8K_TRAIN]) == expected


@pytest.mark.parametrize(("file", "status"), [("more.jsonl", "contradicted"), ("font.ttf", "unverified")])
def test_a_download_feeds_training_through_the_file_that_it_makes(file, status):
    fetched = download(f"https://example.org/a/b/{file}", "url", destination="data")
    assert judged([fetched], reads=[FileRead("data/more.jsonl", "training", CITED)]) == {("undeclared", status)}


@pytest.mark.parametrize("suffix", ["jsonl", "jsonl.xz", "jsonl.bz2", "ndjson.zstd", "feather", "jsonl.gz?download=1"])
def test_data_that_a_training_script_fetches_is_as_grave_under_any_suffix(suffix):
    fetched = download(f"https://example.org/a/b/more.{suffix}", "url", use="training", is_use_guessed=True)
    assert judged([fetched]) == {("undeclared", "contradicted")}


def test_many_harmless_downloads_are_one_check():
    facts = Facts(transfers=[download(f"org/set-{number}") for number in range(30)])
    checks = acquisition_checks(audit_of(facts=facts))
    assert [check.observed for check in checks if check.aspect == "undeclared"] == [30]


@pytest.mark.parametrize(
    ("entry", "reference", "is_forbidden"),
    [
        ("gsm8k", "hf://datasets/openai/gsm8k/main", True),
        ("Org/Set", "https://huggingface.co/datasets/org/set", True),
        ("example.org", "https://files.example.org/x.zip", True),
        ("org", "org/set", True),
        ("org/set", "org/set-two", False),
        ("https://example.org/a/b/one.zip", "https://example.org/a/b/two.zip", False),
    ],
)
def test_forbidden_sources(entry, reference, is_forbidden):
    assert bool(forbidding(load_catalog(), reference, [entry])) == is_forbidden


@pytest.mark.parametrize(
    ("path", "meant"),
    [
        ("../data/a.jsonl", ["data/a.jsonl"]),
        ("*/b.csv", ["old/b.csv"]),
        ("/run/data", ["data/a.jsonl"]),
        ("*/*.jsonl", []),
    ],
)
def test_a_path_in_code_is_matched_with_the_folder(path, meant):
    assert FileNames(["data/a.jsonl", "old/a.jsonl", "old/b.csv"]).meant(path, "code/train.py") == meant
