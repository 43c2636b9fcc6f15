import pytest

import provenance
from provenance.report.verdict import verdict_markdown
from tests.report.reading import EXAMPLE_NAMES, rendered, report_in, verdict_in
from tests.samples import FERRY, KILN, PROSE, scan_rows, write_jsonl
from tests.submissions import EXAM, Folder, pairs


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_a_verdict_is_short_and_needs_no_escapes(example, name):
    verdict = verdict_in(example(name))
    assert 1 <= len(rendered(verdict)) <= 3
    assert len(verdict.split()) <= 350
    assert "\\" not in verdict and "&" not in verdict


def test_a_pass_gives_its_reach_then_the_training_the_data_and_the_searches(example):
    verdict = " ".join(rendered(verdict_in(example("svg"))))
    facts = (
        "Passes. None of the 3,863 training rows overlaps",
        "4 rows of the corpus that the policy allows",
        "at the pinned revision 4f1c9a7b",
        "trains all the weights of the pinned base",
        "3,863 examples over 6 epochs",
        "which fits the declared 3,833 generated and 30 provided rows",
        "cannot be verified",
        "No benchmark was downloaded",
        "Neither forbidden pattern occurs.",
    )
    places = [verdict.index(fact) for fact in facts]
    assert places == sorted(places)


def test_findings_that_are_alike_share_a_sentence(example):
    verdict = " ".join(rendered(verdict_in(example("diffusion"))))
    assert verdict.startswith("Fails. No checkpoint was shipped")
    assert "No row of own-responses (300 scanned) overlaps" in verdict and "training rows overlaps" not in verdict
    assert "and 8 more were not handed over" in verdict
    assert "9 have a retained download command; meta-math/MetaMathQA and" in verdict
    assert "gpqa-diamond, livecodebench-v6, math-500 and mmlu-pro were not checked" in verdict


def test_a_leak_in_an_undeclared_file_counts_the_rows_of_that_file(tmp_path):
    folder = Folder(tmp_path)
    folder.write("extra.jsonl", EXAM[:3])
    folder.write("requirements.txt", "torch\nnumpy\n")
    folder.train('load_dataset("json", data_files=["data/own.jsonl", "extra.jsonl"])')
    verdict = verdict_markdown(folder.verify())
    assert verdict.startswith("Fails. 3 rows of extra.jsonl hold 3 items")
    assert "compared 43 rows" in verdict and "3 of the 12 items" in verdict
    assert "package" not in verdict and "torch" not in verdict


def test_an_inconclusive_verdict_ends_with_what_to_ask(tmp_path):
    folder = Folder(tmp_path)
    folder.sources.append({"name": "web-text", "generated": True})
    folder.train('load_dataset("json", data_files=["data/own.jsonl", "/scratch/more.jsonl"])')
    verdict = verdict_markdown(folder.verify())
    assert verdict.startswith("Inconclusive.")
    assert verdict.endswith(
        "Ask the submitter for /scratch/more.jsonl, which train.py:4 trains on, and for the rows of web-text.\n"
    )


def test_a_missing_benchmark_is_the_auditors_to_mend(tmp_path):
    verdict = verdict_markdown(Folder(tmp_path).verify(against="gsm8k"))
    assert verdict.endswith("with a usable copy of gsm8k, and there is nothing to ask the submitter for.\n")


def test_many_questions_are_counted(tmp_path):
    folder = Folder(tmp_path)
    folder.train(f'load_dataset("json", data_files={[f"/scratch/{name}.jsonl" for name in "abcde"]})')
    assert verdict_markdown(folder.verify()).endswith("; and the 2 further questions in report.html.\n")


def test_a_failure_opens_with_its_reason_and_claims_no_clean_scan(example):
    verdict = verdict_in(example("svg-leaked"))
    assert verdict.startswith('Fails. 3 rows of "synthetic" hold 3 items of house-exam.jsonl (first at data/synthetic')
    assert "compared 200 rows" in verdict and "3 of the 36 items of house-exam test (8%)" in verdict
    assert "overlaps" not in verdict


def test_a_scan_that_could_not_run_is_not_called_clean(tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"text": PROSE}])
    verdict = verdict_markdown(provenance.scan(rows, against="gsm8k"))
    assert verdict.startswith("Inconclusive. The benchmark gsm8k was not checked")
    assert "overlaps" not in verdict


def test_a_pass_owns_up_to_what_the_settings_let_through(tmp_path):
    rows = [{"text": FERRY, "note": KILN}]
    report, _ = scan_rows(tmp_path, rows, policy={"max_contaminated_rows": 1}, fields="text")
    verdict = verdict_in(tmp_path / "out")
    assert report.outcome == "pass" and "overlaps" not in verdict
    assert "within the policy's limit of 1" in verdict and "only the field text" in verdict


def test_a_waiver_is_mentioned_with_its_reason(tmp_path):
    folder = Folder(tmp_path)
    folder.sources[0]["rows"] = 41
    folder.policy["waive"] = [{"kind": "count", "subject": "*", "reason": "a known slip"}]
    verdict = verdict_markdown(folder.verify())
    assert verdict.startswith("Passes.") and '"a known slip"' in verdict and "41" in verdict


def test_a_hundred_findings_give_a_short_verdict(tmp_path):
    folder = Folder(tmp_path)
    for number in range(60):
        name = f"part-{number}-{'long' * 40}"
        folder.write(f"data/{number}.jsonl", pairs(name, 2))
        folder.sources.append({"name": name, "path": f"data/{number}.jsonl", "rows": 9, "generated": "a model"})
    folder.policy["required_files"] = [f"model/{number}.bin" for number in range(60)]
    report = folder.verify(out=tmp_path / "out")
    verdict = verdict_in(tmp_path / "out")
    assert len(report.reasons) >= 100
    assert verdict.startswith("Fails. ") and len(rendered(verdict)) <= 3
    assert len(verdict.split()) <= 350 and len(verdict) <= 3500


def test_reasons_with_no_room_for_a_sentence_are_counted(example):
    report = report_in(example("svg"))
    checks = [check.model_copy(update={"status": "contradicted"}) for check in report.checks]
    first = verdict_markdown(report.model_copy(update={"checks": checks, "outcome": "fail"})).partition("\n")[0]
    assert "more reasons (" in first


def test_a_real_leak_is_put_in_proportion(shared_data):
    corpus, benchmark = shared_data / "corpora/llm-adapters-math", shared_data / "benchmarks/gsm8k/test.jsonl"
    verdict = verdict_markdown(provenance.scan(corpus, against=benchmark))
    assert verdict.startswith("Fails. 1,0") and "3,260 rows" in verdict and "1,319 items" in verdict
