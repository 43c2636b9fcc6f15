"""The attestation, its signature, and `flow check-report`."""

import base64
import hashlib
import json

import pytest
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

import provenance
from provenance import InputError, check_report
from provenance.report.html import report_html
from provenance.report.verdict import verdict_markdown
from tests.report.reading import report_in
from tests.samples import FERRY, ITEMS, PROJECT, PROSE, flow, hits_in, write_jsonl
from tests.submissions import EXAM, ROWS, Folder

FILES = ("report.json", "verdict.md", "report.html", "hits.parquet")


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def key_pair(path, *, ssh=False, key=None, passphrase=None):
    key, public = key or ed25519.Ed25519PrivateKey.generate(), path.with_suffix(".pub")
    lock = forms.BestAvailableEncryption(passphrase) if passphrase else forms.NoEncryption()
    private_form = forms.PrivateFormat.OpenSSH if ssh else forms.PrivateFormat.PKCS8
    path.write_bytes(key.private_bytes(forms.Encoding.PEM, private_form, lock))
    if ssh:
        public.write_bytes(key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH))
    else:
        public.write_bytes(key.public_key().public_bytes(forms.Encoding.PEM, forms.PublicFormat.SubjectPublicKeyInfo))
    return path, public


def edit(path, change):
    document = json.loads(path.read_bytes())
    change(document)
    path.write_text(json.dumps(document))


def rehash(statement, out):
    for subject in statement["subject"]:
        subject["digest"]["sha256"] = sha256(out / subject["name"])


def append(path):
    path.write_bytes(path.read_bytes() + b"\n")


@pytest.fixture
def folder(tmp_path):
    """A submission with a leak."""
    folder = Folder(tmp_path)
    folder.write("data/own.jsonl", [*ROWS[1:], EXAM[0]])
    return folder


@pytest.fixture
def out(folder, tmp_path):
    folder.verify(out=tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def public(folder, tmp_path):
    """The key that checks the signed report in `signed`."""
    private, public = key_pair(tmp_path / "key.pem")
    folder.verify(out=tmp_path / "signed", sign=private)
    return public


def test_the_statement_binds_the_outcome_to_all_that_it_rests_on(out, folder):
    statement = json.loads((out / "attestation.json").read_bytes())
    predicate, report = statement["predicate"], json.loads((out / "report.json").read_bytes())
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    assert {each["name"]: each["digest"]["sha256"] for each in statement["subject"]} == {
        name: sha256(out / name) for name in FILES
    }
    materials = [predicate["manifest"], predicate["policy"], *predicate["inputs"]]
    assert {each["name"]: each["digest"]["sha256"] for each in materials} == {
        name: sha256(folder.root / name) for name in ("manifest.yaml", "policy.yaml", "data/own.jsonl", "train.log")
    }
    assert [each["digest"]["sha256"] for each in predicate["benchmarks"]] == [report["benchmarks"][0]["digest"]]
    assert predicate["outcome"] == "fail"
    assert (predicate["product"], predicate["settings"]) == (report["product"], report["settings"])


def test_the_auditors_copy_of_the_base_config_is_attested_too(example):
    inputs = json.loads((example("svg") / "attestation.json").read_bytes())["predicate"]["inputs"]
    [config] = [each for each in inputs if each["role"] == "base-config"]
    assert config["place"] == "elsewhere"
    assert config["digest"]["sha256"] == sha256(PROJECT / "examples/auditor" / config["name"])


def test_the_command_says_what_it_shows_and_what_changed(out, folder):
    intact = flow("check-report", out, "--inputs", folder.root)
    assert intact.returncode == 0 and "outcome is fail" in intact.stdout
    assert "unsigned report shows only consistency, not who made it" in intact.stdout
    append(out / "verdict.md")
    changed = flow("check-report", out)
    assert changed.returncode == 1 and "verdict.md has changed" in changed.stdout and "Intact" not in changed.stdout
    assert flow("check-report", out / "absent").returncode == 2


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_changed_missing_or_struck_from_the_attestation_is_named(out, name):
    append(out / name)
    assert check_report(out).problems == [f"{name} has changed"]
    (out / name).unlink()
    assert check_report(out).problems == [f"{name} is missing"]
    edit(out / "attestation.json", lambda it: it.update(subject=[s for s in it["subject"] if s["name"] != name]))
    assert f"{name} is not in the attestation" in check_report(out).problems


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda predicate: predicate.update(outcome="pass"), "the attestation pass"),
        (lambda predicate: predicate["settings"].update(threshold=1.0), "`settings`"),
        (lambda predicate: predicate["product"].update(version="9"), "`product`"),
        (lambda predicate: predicate["benchmarks"].clear(), "`benchmarks`"),
        (lambda predicate: predicate["inputs"].pop(0), "data/own.jsonl"),
        (lambda predicate: predicate["manifest"]["digest"].update(sha256="0" * 64), "manifest.yaml"),
        (lambda predicate: predicate.pop("policy"), "policy.yaml"),
    ],
)
def test_a_changed_predicate_is_named(out, change, said):
    edit(out / "attestation.json", lambda statement: change(statement["predicate"]))
    [problem] = check_report(out).problems
    assert said in problem


def test_an_outcome_changed_in_both_files_disagrees_with_the_checks(out):
    edit(out / "report.json", lambda report: report.update(outcome="pass"))
    edit(out / "attestation.json", lambda it: (rehash(it, out), it["predicate"].update(outcome="pass")))
    assert check_report(out).problems == ["report.json gives the outcome pass, and its checks make it fail"]


def test_a_verdict_that_opens_with_another_outcome_is_named(out):
    (out / "verdict.md").write_text("Passes.\n")
    edit(out / "attestation.json", lambda statement: rehash(statement, out))
    assert check_report(out).problems == ["verdict.md does not open with the attested outcome, fail"]


def test_a_damaged_attestation_is_a_problem_and_no_crash(out):
    envelope = '{"payload": "e30=", "payloadType": "application/vnd.in-toto+json", "signatures": %s}'
    odd_envelopes = [envelope % each for each in ("[]", "3", "[3]", "[{}]", '[{"keyid": "a", "sig": "AA=="}]')]
    for content in ("", "{", "[]", "{}", "null", "[" * 100_000, '{"payload": 3}', *odd_envelopes):
        (out / "attestation.json").write_text(content)
        assert check_report(out).problems[0].startswith("attestation.json is damaged"), content[:100]
    (out / "attestation.json").unlink()
    assert check_report(out).problems == ["attestation.json is missing"]


def test_no_name_in_an_attestation_leads_outside_the_folder(out, folder):
    (out / "link").symlink_to(folder.exam)
    subjects = [
        {"name": name, "digest": {"sha256": sha256(folder.exam)}}
        for name in ("../exam.jsonl", str(folder.exam), "link")
    ]
    edit(out / "attestation.json", lambda statement: statement["subject"].extend(subjects))
    assert [problem.endswith("was not opened") for problem in check_report(out).problems] == [True] * 3


@pytest.mark.parametrize("name", ["data/own.jsonl", "train.log", "manifest.yaml", "policy.yaml"])
def test_a_changed_or_missing_input_is_named(out, folder, name):
    append(folder.root / name)
    assert check_report(out).is_intact
    assert check_report(out, inputs=folder.root).problems == [f"the input {name} has changed"]
    (folder.root / name).unlink()
    assert check_report(out, inputs=folder.root).problems == [f"the input {name} is missing"]


def test_added_data_is_a_problem_and_an_added_note_is_mentioned(out, folder):
    folder.write("more.jsonl", EXAM)
    folder.write("NOTES.md", "Later.")
    result = check_report(out, inputs=folder.root)
    assert result.problems == ["more.jsonl was added, and the report does not cover it"]
    assert any("NOTES.md" in note for note in result.notes)


def test_a_report_inside_its_submission_checks_after_both_have_moved(folder, tmp_path):
    folder.verify(out=folder.root / "assay-report")
    moved = folder.root.rename(tmp_path / "moved")
    assert check_report(moved / "assay-report", inputs=moved).problems == []


def test_scanned_data_and_a_cleaned_copy_are_covered(tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    rows = write_jsonl(data / "part/rows.jsonl", [{"text": PROSE}, {"text": FERRY}])
    provenance.decontaminate(data, against=write_jsonl(tmp_path / "quiz.jsonl", ITEMS), out=out)
    assert check_report(out, inputs=data).problems == check_report(out, inputs=tmp_path).problems == []
    [copy] = (out / "clean").rglob("*.jsonl")
    for path in (rows, copy, out / "removed.jsonl"):
        append(path)
    for path in (data / "new.jsonl", out / "clean/extra.jsonl"):
        write_jsonl(path, [{"text": FERRY}])
    assert set(check_report(out, inputs=data).problems) == {
        f"{copy.relative_to(out)} has changed",
        "removed.jsonl has changed",
        "clean/extra.jsonl is not in the attestation",
        "the input data/part/rows.jsonl has changed",
        "data/new.jsonl was added, and the report does not cover it",
    }


def test_the_envelope_follows_the_dsse_specification(public, tmp_path):
    envelope = json.loads((tmp_path / "signed/attestation.json").read_bytes())
    payload, [signature] = base64.b64decode(envelope["payload"]), envelope["signatures"]
    assert envelope["payloadType"] == "application/vnd.in-toto+json"
    signed = b"DSSEv1 28 application/vnd.in-toto+json %d %b" % (len(payload), payload)
    forms.load_pem_public_key(public.read_bytes()).verify(base64.b64decode(signature["sig"]), signed)
    assert json.loads(payload)["predicate"]["outcome"] == "fail"


def test_only_the_signers_key_makes_a_report_authentic(public, out, tmp_path):
    signed, (_, other) = tmp_path / "signed", key_pair(tmp_path / "other.pem")
    with_key, without = check_report(signed, key=public), check_report(signed)
    assert (with_key.is_intact, with_key.is_authentic) == (True, True)
    assert (without.is_intact, without.is_authentic) == (True, False) and "not who made it" in without.notes[0]
    assert "another key signed it" in check_report(signed, key=other).problems[0]
    assert "is unsigned" in check_report(out, key=public).problems[0]


def test_a_signature_catches_a_forgery_that_is_consistent(public, tmp_path):
    signed = tmp_path / "signed"
    append(signed / "report.html")

    def forge(envelope):
        statement = json.loads(base64.b64decode(envelope["payload"]))
        rehash(statement, signed)
        envelope["payload"] = base64.b64encode(json.dumps(statement).encode()).decode()

    edit(signed / "attestation.json", forge)
    assert check_report(signed).is_intact
    assert "changed after it was signed" in check_report(signed, key=public).problems[0]


def test_the_commands_sign_and_check_with_an_ssh_key(folder, tmp_path):
    private, public = key_pair(tmp_path / "id_ed25519", ssh=True)
    arguments = ("--against", folder.exam, "--direct", "--sign", private, "--out", tmp_path / "out")
    assert flow("run", "scan", folder.root / "data", *arguments).returncode == 1
    checked = flow("check-report", tmp_path / "out", "--key", public, "--inputs", folder.root / "data")
    assert checked.returncode == 0 and "signature is valid" in checked.stdout


def test_a_bad_key_is_refused_before_any_work(folder, out, tmp_path):
    private, public = key_pair(tmp_path / "key.pem")
    locked, _ = key_pair(tmp_path / "locked.pem", passphrase=b"open")
    curve, curve_public = key_pair(tmp_path / "curve.pem", key=ec.generate_private_key(ec.SECP256R1()))
    for key in (public, locked, curve, tmp_path / "absent", private.read_text()):
        with pytest.raises(InputError, match="--sign") as refusal:
            folder.verify(out=tmp_path / "never", sign=key)
        assert "BEGIN" not in str(refusal.value) and not (tmp_path / "never").exists()
    for key in (private, curve_public, tmp_path / "absent"):
        with pytest.raises(InputError, match="--key"):
            check_report(out, key=key)


def test_a_stored_report_of_version_1_still_opens_and_checks(stored):
    old, new = stored / "report", stored / "new"
    result = check_report(old, key=stored / "signer.pub", inputs=stored / "submission")
    assert (result.problems, result.is_authentic, result.outcome) == ([], True, "fail")
    assert verdict_markdown(report_in(old)).startswith("Fails. 1 row") and "<mark>" in report_html(report_in(old))

    provenance.verify_manifest(stored / "submission/manifest.yaml", against=stored / "quiz.jsonl", out=new)
    assert hits_in(old)[0].keys() <= hits_in(new)[0].keys()
    then, now = (field_paths(json.loads((out / "report.json").read_bytes())) for out in (old, new))
    assert then <= now


def field_paths(value, path=""):
    if isinstance(value, dict):
        return {found for key, member in value.items() for found in field_paths(member, f"{path}.{key}")}
    return {path}.union(*(field_paths(member, path) for member in value)) if isinstance(value, list) else {path}
