import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from provenance.manifest import Count, parse_count

rows = st.integers(0, 10**12)


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        *[(text, 13933, 13933) for text in (13933, 13933.0, "13,933", "13 933", "13\u202f933", "13_933", "13'933")],
        *[(text, 9350, 9450) for text in ("about 9.4k", "~9.4k", "9.4k", "≈9.4K", "approx. 9,400 rows")],
        ("3833+30", 3863, 3863),
        ("3,833 + 30", 3863, 3863),
        ("1e5", 100_000, 100_000),
        ("2k", 1800, 2200),
        ("9.40k", 9395, 9405),
        ("1.2M", 1_150_000, 1_250_000),
        ("100..200", 100, 200),
        ("1.5k..2k", 1500, 2000),
        ("at least 500", 500, None),
        ("at most 500", 0, 500),
        ("526 + about 9.4k + about 2.2k + about 1.9k", 13876, 14176),
    ],
)
def test_spellings(text, low, high):
    count = parse_count(text)
    assert (count.low, count.high) == (low, high)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("13.933", "ambiguous.*thousands separator.*13933"),
        (13.933, "ambiguous.*thousands separator"),
        ("13.000", "ambiguous"),
        ("013", "leading zero"),
        ("1,23", "groups of three"),
        ("9,4k", "groups of three"),
        ("100-200", "range or a difference"),
        ("200..100", "backwards"),
        ("3833+", "nothing on one side"),
        (-3, "negative"),
        ("2.5", "whole number"),
        ("10³", "not a count"),
        ("lots", "not a count"),
        (True, "not a count"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_count(text)


def test_a_claim_wider_than_a_tenth_each_way_is_not_verifiable():
    claims = ("90..110", "89..111", "at least 1", "0")
    assert [parse_count(text).is_verifiable for text in claims] == [True, False, False, True]


def test_counts_pass_through_pydantic():
    adapter = TypeAdapter(Count)
    assert adapter.validate_json(adapter.dump_json(parse_count("about 9.4k"))) == Count(9350, 9450, "about 9.4k")
    assert adapter.json_schema()["anyOf"][0] == {"type": "integer", "minimum": 0}


@given(st.lists(rows, min_size=1, max_size=5), st.sampled_from(["", ",", " ", "_"]))
def test_exact_terms_add_up_however_they_are_grouped(terms, separator):
    count = parse_count(" + ".join(f"{term:,}".replace(",", separator) for term in terms))
    assert count.low == count.high == sum(terms)


@given(rows)
def test_an_approximation_holds_its_number_and_is_verifiable(number):
    count = parse_count(f"about {number}")
    assert count.contains(number)
    assert count.is_verifiable


@given(*[st.integers(0, 20)] * 4)
def test_intervals_overlap_when_they_share_a_number(low, width, other_low, other_width):
    first, second = Count.between(low, low + width), Count.between(other_low, other_low + other_width)
    assert first.overlaps(second) == any(first.contains(n) and second.contains(n) for n in range(41))


@given(st.text("0123456789.,_ +-~kme'<=٣", max_size=14))
def test_any_text_is_an_interval_or_is_refused_with_a_remedy(text):
    try:
        count = parse_count(text)
    except ValueError as error:
        assert "; " in str(error)
    else:
        assert count.contains(count.low)
        assert parse_count(count.text) == count
