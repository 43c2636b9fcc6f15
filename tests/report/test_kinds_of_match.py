"""Kinds of match in every output, and the policy's `failing_matches` in every flow."""

import json
import pickle

import numpy as np
import pytest

import provenance
from flows.terminal import show_report
from provenance.core.items import BenchmarkSplit, Item
from provenance.core.matches import ITEM_PARTS, MATCHES
from provenance.matching import matchers
from provenance.matching.interface import CONTAMINATED, FINDING
from provenance.matching.settings import Settings
from provenance.matching.tolerance import failing_only
from provenance.report.html import report_html
from tests.corpus.recipe import Recipe
from tests.release.stored import VERSION_1
from tests.report.reading import report_in, verdict_in
from tests.samples import FERRY, ITEMS, KILN, PROSE, scan_rows, write_jsonl
from tests.submissions import ROWS, Folder
from tests.watch.team import Team

TOLERANT = {"failing_matches": ["copy", "edited"]}


class Labels:
    """Takes `<variant>` for a variant of the first item, and so on. The looser the kind, the higher its score."""

    methods, rules, longest_part, cache_key = ("label",), ("unused", "labelled"), 1, "labels"

    def __init__(self, index, splits, settings):
        pass

    def searcher(self):
        return self

    def search(self, data, begins, ends):
        found, tests = [], ITEM_PARTS.index("tests")
        for text, (begin, end) in enumerate(zip(begins, ends, strict=True)):
            for kind, match in enumerate(MATCHES):
                if (at := data.tobytes().find(f"<{match}>".encode(), begin, end)) >= 0:
                    found.append(
                        (text, 0, at, at + len(match) + 2, 0, CONTAMINATED, 0.8 + kind / 50, 0, kind, tests, 1)
                    )
        return np.array(found, FINDING)


@pytest.fixture(autouse=True)
def labels(monkeypatch):
    monkeypatch.setattr(matchers, "MATCHERS", [*matchers.MATCHERS, Labels])


def judged(hits):
    return [(hit["match"], hit["severity"]) for hit in hits]


def test_each_hit_has_its_kind_and_the_totals_add_up(tmp_path, capsys):
    report, _ = scan_rows(tmp_path, [KILN, "<variant>", "<variant>", "<edited>"], policy=TOLERANT)
    hit = report.hits.shown[-1]
    assert (hit.match, hit.part, hit.rule) == ("variant", "tests", "labelled")
    totals = json.loads(report.as_json())["hits"]["by_match"]
    assert totals["variant"] == {"total": 2, "contaminated": 0, "suspect": 2, "allowed": 0}
    assert [totals[match]["total"] for match in MATCHES] == [1, 1, 2, 0, 0]
    show_report(report, "out", as_json=False, quiet=False)
    assert "Hits: 2 contaminated (1 copy, 1 edited), 2 suspect (2 variant)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "holding", "found"),
    [
        ([FERRY, "<edited>"], "2 rows of rows.jsonl hold 1 item of quiz test (", "found 1 of the 4 items"),
        (["<variant>"], "1 row of rows.jsonl holds a variant of 1 item", "found variants of 1 of the 4 items"),
        (["<variant>", "<reworded>"], "hold variants or rewordings of 1 item", "found variants or rewordings of 1"),
        ([KILN, "<variant>"], "2 items of quiz test, 1 of the rows only as a variant (", "(50%), counting variants."),
    ],
)
def test_the_verdict_does_not_tell_a_variant_as_the_item_itself(tmp_path, rows, holding, found):
    scan_rows(tmp_path, rows)
    verdict = verdict_in(tmp_path / "out").replace("quiz.jsonl test", "quiz test").replace("quiz.jsonl", "quiz test")
    assert holding in verdict and found in verdict


def test_a_tolerated_kind_is_suspect_whatever_the_cache_holds_and_the_verdict_says_so(tmp_path):
    assert scan_rows(tmp_path, ["<variant>"])[0].outcome == "fail"
    report, hits = scan_rows(tmp_path, ["<variant>"], policy=TOLERANT)
    assert (report.outcome, judged(hits)) == ("pass", [("variant", "suspect")])
    assert (report.settings.failing_matches, report.benchmarks[0].suspect_ids) == (["copy", "edited"], ["ferry"])
    assert "The policy tolerates variants (1 suspect hit)." in verdict_in(tmp_path / "out")
    assert provenance.check_report(tmp_path / "out").is_intact
    assert scan_rows(tmp_path, ["<variant>"])[0].outcome == "fail"
    scan_rows(tmp_path, [PROSE], policy=TOLERANT)
    assert "tolerates" not in verdict_in(tmp_path / "out")


def test_a_tolerated_kind_with_a_higher_score_does_not_hide_a_failing_one(tmp_path):
    report, hits = scan_rows(tmp_path, ["<variant> <edited>"], policy=TOLERANT)
    assert (report.outcome, judged(hits)) == ("fail", [("edited", "contaminated")])


def test_tolerating_a_kind_takes_no_exemption_away(tmp_path):
    write_jsonl(tmp_path / "provided.jsonl", [{"text": "<variant>"}])
    _, hits = scan_rows(tmp_path, [FERRY], policy=TOLERANT | {"allow": ["provided.jsonl"]})
    assert judged(hits) == [("copy", "allowed")]


def test_tolerant_matchers_can_be_sent_to_a_cluster():
    split = BenchmarkSplit("quiz", "test", "tolerance", lambda: [Item("ferry", FERRY)])
    index = failing_only(matchers.index_items([split], Settings()), ["copy"])
    sent = pickle.loads(pickle.dumps(index.matchers))
    assert [matcher.cache_key for matcher in sent] == [matcher.cache_key for matcher in index.matchers]


def test_cleaning_keeps_a_tolerated_kind_and_cuts_only_the_others(tmp_path):
    texts = ["<variant>", "<edited>", f"{PROSE * 2}<variant> <edited>"]
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"text": text} for text in texts])
    (tmp_path / "policy.json").write_text(json.dumps({"version": 1, **TOLERANT}))
    options = {"against": write_jsonl(tmp_path / "quiz.jsonl", ITEMS), "policy": tmp_path / "policy.json"}

    def lines(name):
        return [json.loads(line) for line in (tmp_path / "out" / name).read_text().splitlines()]

    assert provenance.decontaminate(rows, out=tmp_path / "out", cut_spans=True, **options).outcome == "pass"
    assert [row["text"].strip() for row in lines("clean/rows.jsonl")] == ["<variant>", f"{PROSE * 2}<variant>"]
    assert [line["hits"][0]["match"] for line in lines("removed.jsonl")] == ["edited", "edited"]
    assert provenance.decontaminate(rows, out=tmp_path / "out", drop_suspects=True, **options).cleaning.kept == 0


def test_an_audit_and_a_rebuild_go_by_the_policy_too(tmp_path):
    folder = Folder(tmp_path)
    folder.write("data/own.jsonl", [*ROWS[1:], {"question": "<variant>", "answer": "no"}])
    assert folder.verify().outcome == "fail"
    folder.policy = TOLERANT
    assert folder.verify().outcome == "pass"

    (tmp_path / "rebuild").mkdir()
    recipe = Recipe(tmp_path / "rebuild")
    recipe.ship("web", [{"text": text} for text in (PROSE, "<variant>", "<edited>")])
    recipe.write("exam.jsonl", recipe.exam.read_text())
    recipe.steps({"decontaminate": ["exam.jsonl"]})
    against = {"against": [recipe.root / "exam.jsonl"]}
    for recipe.policy, kept in (({}, [PROSE]), (TOLERANT, [PROSE, "<variant>"])):
        assert recipe.rebuild(**against).outcome == "pass"
        assert [row["text"] for row in recipe.written()] == kept


def test_a_watched_job_goes_by_its_policy(tmp_path):
    team = Team(tmp_path, None)
    (tmp_path / "policy.json").write_text(json.dumps({"version": 1, **TOLERANT}))
    team.write("a.jsonl", "<variant>")
    team.watch(policy="policy.json")
    assert (team.run().outcome, team.latest("changes.json")["new_hits"]["suspect"]) == ("pass", 1)


def test_the_page_totals_filters_and_explains_the_kinds(open_page, tmp_path):
    scan_rows(tmp_path, [KILN, "<variant>", "<variant>"], policy=TOLERANT)
    page = open_page(tmp_path / "out")
    totals = [row.split()[:1] + row.split()[-3:] for row in page.locator("#hits tbody tr").all_inner_texts()]
    assert totals == [["copy", "1", "0", "0"], ["variant", "0", "2", "0"]]
    page.select_option("#hits [name=match]", "variant")
    first, _ = page.locator("#hit-list .hit:visible").all_inner_texts()
    for words in ("It looks like a variant", "of the item's tests", "The policy tolerates this kind", "rule labelled"):
        assert words in first


def test_a_report_from_before_there_were_kinds_still_makes_a_page():
    report = report_in(VERSION_1 / "report")
    assert (report.hits.shown[0].match, report.hits.by_match, report.benchmarks[0].suspect_ids) == (None, {}, None)
    page = report_html(report)
    assert "question or worked answer" in page and 'name="match"' not in page
