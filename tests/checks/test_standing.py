"""Which items a report lists as leaked, suspect, uncheckable and clean."""

import gzip
import json

import pytest

import provenance
from tests.corpus.recipe import Recipe
from tests.samples import FERRY, ITEMS, PROSE, scan_path, scan_rows, write_jsonl
from tests.submissions import EXAM, LOG, ROWS, Folder, pairs, safetensors

ALL = [str(number) for number in range(len(EXAM))]


def lists(report):
    [split] = report.benchmarks
    listed = split.leaked_ids + split.suspect_ids + split.clean_ids + split.uncheckable_items
    assert len(set(listed)) == len(listed)
    assert (len(listed) == split.items) if report.why_no_clean_ids is None else not split.clean_ids
    return split.leaked_ids, split.suspect_ids, split.clean_ids


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_rows_with_no_text_make_nothing_clean_and_the_page_says_why(tmp_path):
    report, _ = scan_rows(tmp_path, [{"input_ids": [1, 2, 3]}])
    assert lists(report) == ([], [], [])
    assert report.why_no_clean_ids.startswith("rows.jsonl was not searched whole")
    assert report.why_no_clean_ids in (tmp_path / "out/report.html").read_text()


def test_a_cut_file_still_has_its_leaks_listed(tmp_path):
    write_jsonl(tmp_path / "data/a.jsonl", [{"text": FERRY}])
    (tmp_path / "data/b.jsonl.gz").write_bytes(gzip.compress(json.dumps(ROWS).encode())[:-200])
    assert lists(scan_path(tmp_path, tmp_path / "data")[0]) == (["ferry"], [], [])


def test_rows_set_aside_are_the_auditors_choice(tmp_path):
    (tmp_path / "rows.jsonl").write_text(f'{{"text": "{PROSE}"}}\n' * 20 + '{"text": "cut\n')
    assert lists(scan_path(tmp_path, tmp_path / "rows.jsonl")[0])[2] == []
    assert len(lists(scan_path(tmp_path, tmp_path / "rows.jsonl", policy={"max_unreadable_rows": 1})[0])[2]) == 4


def test_a_field_that_no_row_has_leaves_the_search_short(tmp_path):
    assert lists(scan_rows(tmp_path, [PROSE], fields=["text", "answr"])[0])[2] == []


def test_an_uncheckable_item_that_leaks_by_its_answer_is_in_one_list(tmp_path):
    items = [{"id": "tiny", "question": "Why?", "answer": ITEMS[0]["answer"]}, ITEMS[1]]
    assert lists(scan_rows(tmp_path, [ITEMS[0]["answer"]], items)[0]) == (["tiny"], [], ["kiln"])


def not_shipped(folder):
    folder.sources.append({"name": "more", "generated": {"by": ["a"]}})
    folder.policy["unscanned"] = "accept"


def no_training_data(folder):
    folder.sources[0]["role"] = "evaluation"


def input_not_found(folder):
    folder.train('load_dataset("json", data_files="/scratch/more.jsonl")')


def waived_download(folder):
    folder.train('load_dataset("someone/more", split="train")')
    folder.policy["waive"] = [{"kind": "acquisition", "subject": "someone/more", "reason": "known"}]


def cut_between_rows(folder):
    folder.write("data/own.jsonl", ROWS[:30])
    (folder.root / "train.log").unlink()


def trainer_had_more(folder):
    folder.write("train.log", LOG.replace("40", "400"))


def weights_from_nowhere(folder):
    (folder.root / "train.log").unlink()
    folder.write("model/model.safetensors", safetensors({"weight": [2, 2]}))


@pytest.mark.parametrize(
    "change",
    [
        not_shipped,
        no_training_data,
        input_not_found,
        waived_download,
        cut_between_rows,
        trainer_had_more,
        weights_from_nowhere,
    ],
)
def test_nothing_is_clean_if_the_model_may_have_had_other_rows(folder, change):
    assert lists(folder.verify()) == ([], [], ALL)
    change(folder)
    assert lists(folder.verify()) == ([], [], [])


def test_more_rows_than_were_declared_were_searched_all_the_same(folder):
    folder.write("data/own.jsonl", [*ROWS, EXAM[0]])
    assert lists(folder.verify()) == (["0"], [], ALL[1:])


def test_an_evaluation_file_is_not_near_and_an_unexplained_file_is(folder):
    folder.write("data/eval.jsonl", EXAM)
    folder.sources.append({"name": "eval", "path": "data/eval.jsonl", "role": "evaluation"})
    assert lists(folder.verify()) == ([], [], ALL)
    folder.write("data/stray.jsonl", EXAM[:2])
    assert lists(folder.verify()) == ([], ALL[:2], ALL[2:])


def test_beside_a_training_file_a_source_counts_only_if_the_trainer_is_handed_it(folder):
    folder.write("data/train.jsonl", ROWS)
    folder.write("data/own.jsonl", [*ROWS[1:], EXAM[0]])
    folder.manifest["corpus"] = {"path": "data/train.jsonl"}
    folder.sources.append({"name": "more", "generated": {"by": ["a"]}})
    assert lists(folder.verify()) == ([], [], ALL)
    (folder.root / "train.log").unlink()
    folder.train()
    assert lists(folder.verify()) == ([], ["0"], ALL[1:])


def test_a_removed_row_is_suspect_as_a_claim_and_gone_from_a_rebuilt_corpus(tmp_path):
    recipe = Recipe(tmp_path)
    recipe.ship("web", [*pairs("web", 5), EXAM[0]])
    against = [recipe.write("exam.jsonl", EXAM)]
    recipe.steps({"decontaminate": ["exam.jsonl"]})
    assert lists(recipe.verify(against=against)) == ([], ["0"], ALL[1:])
    assert lists(recipe.rebuild(against=against)) == ([], [], ALL)


def test_a_cleaning_lists_the_items_of_its_input(tmp_path):
    rows, exam = write_jsonl(tmp_path / "rows.jsonl", [*ROWS, EXAM[0]]), write_jsonl(tmp_path / "exam.jsonl", EXAM)
    assert lists(provenance.decontaminate(rows, against=exam, out=tmp_path / "out")) == (["0"], [], ALL[1:])
