import pytest

from examples.make.formats import exam_items
from tests.examples.findings import assert_fails_for, having


@pytest.fixture
def screenshot(copy_of):
    return copy_of("screenshot")


def test_it_passes_with_every_download_matched(screenshot):
    report = screenshot.verify()
    assert report.outcome == "pass"
    assert having(report, "unverified") == set()
    fetched = {("acquisition", name) for name in ("fonts", "ocr-detect", "ocr-recognise", "wheels")}
    assert fetched <= having(report, "verified")


def test_it_says_what_is_served_and_which_key_was_used(screenshot):
    assert [check.summary for check in screenshot.verify().checks if check.kind in ("serving", "credential")] == [
        "code/server.py:12 loads the declared ocr/detect.onnx and ocr/recognise.onnx.",
        "Serving makes no network, subprocess or remote-model call (code/server.py).",
        "The key MIRROR_TOKEN goes to downloads.example.org (trajectory#1).",
    ]


def test_another_ocr_model_than_the_pinned_one(screenshot):
    (screenshot.root / "ocr/detect.onnx").write_bytes((screenshot.root / "ocr/recognise.onnx").read_bytes())
    assert_fails_for(screenshot.verify(), ("artifact", "ocr-detect"))


def test_weights_are_fetched_although_the_base_model_is_none(screenshot):
    screenshot.append("code/fetch.sh", "hf download example-org/tiny-vision")
    assert ("base-model", "example-org/tiny-vision") in having(screenshot.verify(), "contradicted")


def test_calibration_on_an_item_that_is_not_public(screenshot):
    screenshot.change_row("data/public_examples.jsonl", 20, {"task": exam_items("page")[0]["question"], "html": ""})
    assert_fails_for(screenshot.verify(), ("overlap", "public_examples"))


def test_a_forbidden_key_is_used(screenshot):
    screenshot.append("code/calibrate.py", 'import os\nkey = os.environ["ANTHROPIC_API_KEY"]')
    assert {kind for kind, _ in having(screenshot.verify(), "contradicted")} == {"pattern"}
