import pytest

import provenance
from provenance.report.verdict import verdict_markdown
from tests.report.reading import EXAMPLE_NAMES, rendered, report_in, verdict_in
from tests.samples import FERRY, KILN, PROSE, scan_rows, write_jsonl
from tests.submissions import Folder, pairs


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_a_verdict_is_short_and_needs_no_escapes(example, name):
    verdict = verdict_in(example(name))
    assert 1 <= len(rendered(verdict)) <= 3
    assert len(verdict.split()) <= 250
    assert "\\" not in verdict and "&" not in verdict


def test_a_pass_says_what_was_declared_confirmed_searched_for_and_left_open(example):
    first, second, last = rendered(verdict_in(example("svg")))
    assert first.startswith("Passes. ")
    for fact in ("3,833 generated rows and 30 provided", "logs/train.log:3 shows 3,863", "No training row overlaps"):
        assert fact in first
    assert "4 rows of the corpus that the policy allows" in first
    assert "ANTHROPIC_API_KEY and printenv do not occur" in second
    assert "gemini-3-flash-preview and deepseek-v3.2, cannot be verified" in last
    assert "`https://github.com/lucide-icons/lucide`" in verdict_in(example("svg"))


def test_a_failure_opens_with_its_reason_and_claims_no_clean_scan(example):
    verdict = verdict_in(example("svg-leaked"))
    assert verdict.startswith('Fails. 3 rows of "synthetic" hold 3 items of house-exam.jsonl (first at data/synthetic')
    assert "compared 200 rows" in verdict and "8% of the items" in verdict
    assert "overlaps" not in verdict


def test_findings_that_are_alike_share_a_sentence(example):
    first, second, last = rendered(verdict_in(example("diffusion")))
    assert first.startswith('Fails. The paths "model" and "model/train_state.json" are required by the policy')
    assert "No row of own-responses overlaps" in second and "No training row" not in second
    assert "and 8 more were not scanned" in last
    assert "gpqa-diamond, livecodebench-v6, math-500 and mmlu-pro were not checked" in last


def test_a_sum_of_approximate_counts_is_given_as_its_range(example):
    assert "13,933 training examples, within the declared 13,876 to 14,176." in verdict_in(example("lean"))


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
    assert len(verdict.split()) <= 250 and len(verdict) <= 2500


def test_reasons_with_no_room_for_a_sentence_are_counted(example):
    report = report_in(example("svg"))
    checks = [check.model_copy(update={"status": "contradicted"}) for check in report.checks]
    first = verdict_markdown(report.model_copy(update={"checks": checks, "outcome": "fail"})).partition("\n")[0]
    assert "more reasons (" in first


def test_a_real_leak_is_put_in_proportion(shared_data):
    corpus, benchmark = shared_data / "corpora/llm-adapters-math", shared_data / "benchmarks/gsm8k/test.jsonl"
    verdict = verdict_markdown(provenance.scan(corpus, against=benchmark))
    assert verdict.startswith("Fails. 1,0") and "3,260 rows" in verdict and "1,319 items" in verdict
