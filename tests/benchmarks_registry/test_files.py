import gzip
import hashlib
import json
import pickle

import pytest

from provenance.core.errors import InputError
from provenance.core.items import Item
from tests.mock_hub import jsonl
from tests.samples import resolve

ROWS = jsonl([{"question": "Why?"}])
PETS = ("cat", "dog", "eel")


def items_of(path):
    (split,) = resolve([str(path)], path.parent).splits
    return list(split.items())


def asked(answers=(), **parts):
    return Item(parts.pop("id", "0"), ("Why?",), answers=answers, **parts)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("Why?", asked()),
        ({"Problem": "Why?", "Answer": 4, "Solution": "2+2", "ID": 7}, asked(("2+2", "4"), id="7")),
        ({"question": "Why?", "answer": "2+2\n#### 4"}, asked(("2+2\n#### 4", "4"))),
        ({"problem": "Why?", "solution": r"\boxed{\sqrt{2}}."}, asked((r"\boxed{\sqrt{2}}.", r"\sqrt{2}"))),
        (
            {"prompt": "Why?", "code": "pass", "test": "assert 1", "header": "import x"},
            asked(("pass",), tests="assert 1"),
        ),
        ({"prompt": "Why?", "test_list": "['assert 1', 'assert 2']", "test": True}, asked(tests="assert 1\nassert 2")),
        ({"prompt": "Why?", "input_output": '{"inputs": ["1"]}', "tests": [{"input": "1", "output": "2"}]}, asked()),
        ({"question": ["Why?"], "context": "Because."}, asked(passage="Because.")),
        ({"question": "Why?", "Best Answer": "a b", "Correct Answers": "c; a b"}, asked(("a b", "c"))),
        ({"question": "Why?", "answers": {"text": ["so"], "answer_start": [3]}}, asked(("so",))),
        ({"doc": {"question": "Why?", "answer": "so"}}, asked(("so",))),
        ({"messages": [{"role": "system", "content": "Hi"}, {"role": "user", "content": "Why?"}]}, asked()),
        ({"conversations": [{"from": "human", "value": "Why?"}, {"from": "gpt", "value": "so"}]}, asked(("so",))),
        ({"instruction": "Add.", "input": "1 2", "output": "3"}, Item("0", ("Add.\n1 2",), answers=("3",))),
        ({"formal_statement": "p", "informal_prefix": "q", "goal": "r"}, Item("0", ("p", "q"))),
    ],
)
def test_fields_are_found_by_their_usual_names(write, row, expected):
    assert items_of(write("set.jsonl", jsonl([row]))) == [expected]


@pytest.mark.parametrize(
    "row",
    [
        {"choices": PETS, "answer": 1},
        {"options": PETS, "answer": "B", "answer_index": 1},
        {"options": PETS, "target": "(b)"},
        {"options": PETS, "answer": "dog"},
        {"endings": PETS, "label": "1"},
        {"choices": str(list(PETS)), "answer_index": 1},
        {"choices": {"text": PETS, "label": ["1", "2", "3"]}, "answerKey": "2"},
        {"option": dict(zip("ABC", PETS, strict=True)), "answer": "B"},
        {"A": "cat", "B": "dog", "C": "eel", "Answer": "B"},
        {"choice0": "cat", "choice1": "dog", "choice2": "eel", "answer": "1"},
        {"answerA": "cat", "answerB": "dog", "answerC": "eel", "label": "2"},
        {"mc1_targets": {"choices": PETS, "labels": [0, 1, 0]}},
        {"target_scores": {"cat": 0, "dog": 1, "eel": 0}},
        {"question": {"stem": "Why?", "choices": [{"text": t, "label": t[0]} for t in PETS]}, "answerKey": "d"},
    ],
)
def test_the_answer_to_a_choice_is_its_text(write, row):
    assert items_of(write("set.jsonl", jsonl([{"question": "Why?"} | row]))) == [asked(("dog",), choices=PETS)]


@pytest.mark.parametrize(
    ("row", "answers"),
    [
        ({"choices": ["1", "2", "3"], "answer": 2}, ("3",)),
        ({"choices": ["1", "2", "3"], "answer": "2"}, ("2",)),
        ({"choice0": "1", "choice1": "2", "choice2": "3", "answer": "2"}, ("3",)),
        ({"choice0": "", "choice1": "x", "choice2": "y", "answer": "1"}, ("x",)),
        ({"choices": ["x", "y"], "label": -1}, ()),
        ({"Correct Answer": "B", "Incorrect Answer 1": "A"}, ("B",)),
    ],
)
def test_an_index_is_told_from_a_choice_that_looks_like_one(write, row, answers):
    assert items_of(write("set.jsonl", jsonl([{"question": "Why?"} | row])))[0].answers == answers


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("set.txt", "Why?\n", asked()),
        ("set.tsv", "Why?\t18\n", asked(("18",))),
        ("set.tsv", "q-1\tWhy?\t18\n", asked(("18",), id="q-1")),
        ("set.csv", "Why?,cat,dog,eel,B\n", asked(("dog",), choices=PETS)),
    ],
)
def test_files_with_no_field_names(write, name, content, expected):
    assert items_of(write(name, content)) == [expected]


def test_a_row_may_hold_several_questions(write):
    row = {"caption": "An icon", "questions": {"q1": {"question": "Why?"}, "q2": {"question": "How?"}}}
    expected = [Item("0/q1", ("Why?",), "An icon"), Item("0/q2", ("How?",), "An icon")]
    assert items_of(write("set.jsonl", jsonl([row]))) == expected


def test_ids_are_unique_and_a_row_with_no_question_stays(write):
    rows = [{"id": "a", "question": "One"}, {"id": "a#2", "question": "Two"}, {"id": "a", "question": " "}]
    items = items_of(write("set.jsonl", jsonl(rows)))
    assert [(item.id, item.questions) for item in items] == [("a", ("One",)), ("a#2", ("Two",)), ("a#3", ())]


def test_a_folder_is_one_benchmark_without_its_readme(write, tmp_path):
    for name in ("set/a.jsonl", "set/b.jsonl", "set/README.md"):
        write(name, ROWS)
    assert [item.id for item in items_of(tmp_path / "set")] == ["a/0", "b/0"]
    assert [split.benchmark for split in resolve(["set/*.jsonl", "set"], tmp_path).splits] == ["set"]


def test_a_file_gives_its_name_its_digest_and_repeatable_items(write, tmp_path):
    path = write("my.set.jsonl.gz", gzip.compress(ROWS))
    (split,) = resolve([path.name, str(path)], tmp_path).splits
    assert (split.benchmark, split.split, split.locations) == ("my.set", "test", (str(path),))
    assert split.digest == hashlib.sha256(path.read_bytes()).hexdigest()
    assert list(split.items()) == list(pickle.loads(pickle.dumps(split.items))()) == [asked()]


def test_names_that_clash_get_their_folders(write, tmp_path):
    names = ["one/test.jsonl", "two/test.jsonl", "two/test.json", "two/other.jsonl"]
    for name in names:
        write(name, ROWS)
    found = [split.benchmark for split in resolve(names, tmp_path).splits]
    assert (found[0], found[3], len(set(found))) == ("one/test", "other", 4)


def test_a_registry_name_wins_over_a_folder(write, tmp_path):
    write("gsm8k/test.jsonl", ROWS)
    assert not resolve(["gsm8k"], tmp_path).splits
    assert resolve(["./gsm8k"], tmp_path).splits


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("[]", "is empty"),
        ('{"question": "Why?"}\n{"question": \n', r"set.jsonl:2 cannot be read"),
        ('{"riddle": "Why?"}\n', "fields are: riddle.*question, problem"),
    ],
)
def test_a_useless_file_is_refused(write, content, message):
    with pytest.raises(InputError, match=message):
        items_of(write("set.jsonl", content))


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ("gsm8", "did you mean gsm8k"),
        ("gsm8k:holdout", "choose from test, train"),
        ("absent.jsonl", "does not exist"),
        ("*.jsonl", "matches no file"),
        ("", "blank"),
    ],
)
def test_a_wrong_selector_is_refused_at_once(tmp_path, selector, message):
    with pytest.raises(InputError, match=message):
        resolve([selector], tmp_path)


def test_a_stock_instruction_gives_way_to_the_field_that_holds_the_question(tmp_path):
    (tmp_path / "b.jsonl").write_bytes(jsonl([{"prompt": "Solve this.", "text": f"Why a {pet}?"} for pet in PETS]))
    assert [item.questions for item in items_of(tmp_path / "b.jsonl")] == [(f"Why a {pet}?",) for pet in PETS]


def test_a_markdown_file_and_an_object_keyed_by_id_hold_several_items(tmp_path):
    (tmp_path / "b.md").write_text("# Exam\n\n1. Why a cat?\n2. Why a dog?\n\nWhy a eel?")
    (tmp_path / "b.json").write_text(json.dumps({pet: {"question": f"Why a {pet}?"} for pet in PETS}))
    for name in ("b.md", "b.json"):
        assert [item.questions[0].strip() for item in items_of(tmp_path / name)] == [f"Why a {pet}?" for pet in PETS]
    assert tuple(item.id for item in items_of(tmp_path / "b.json")) == PETS
