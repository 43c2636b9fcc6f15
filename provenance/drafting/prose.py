"""Sentences and list items. One may declare several sources, or a total, or deny that something was used."""

import re

from provenance.drafting import phrases
from provenance.drafting.claims import Context, Declared, Entry, Pair, SourceClaim, Text
from provenance.drafting.entries import add_entry, role_in
from provenance.drafting.overall import read_base, read_overall, read_training_file
from provenance.drafting.vocabulary import (
    ABOUT_DATA,
    ACQUIRED,
    DENIAL,
    DERIVED,
    GENERATED,
    NEVER_ACQUIRED,
    NOT_USED,
    NOTHING,
    PROVIDED,
    TRAINING,
    meaning_of,
    phrase,
)

_LONGEST_PASSAGE = 4000
_SENTENCE = re.compile(r"(?<!approx)(?<!e\.g)(?<!i\.e)[.!?]\s+(?=\S)")
_CLAUSE = re.compile(
    r";\s|,?\s(?:but|while|whereas)\s(?!(?:\w{1,5}\s){0,2}(?:not|never|only|abandoned|discarded)\b)"
    r"|(?:,?\s(?:and|then|to)|,)\s(?=(?:\w{2,4}\s){0,2}(?:evaluat|tested|benchmark(?:ed|s\sthe)|achiev|reach|improv))"
)
_ITEM = re.compile(r",\s(?:and\s|plus\s|or\s)?|\s(?:and|plus|or|nor|\+|=)\s|:\s")
_LABEL = re.compile(
    r"\*\*([^*]{1,100}?):?\*\*:?|((?:[^\s:]{1,100}\s){0,5}?[^\s:]{1,100}?)(?::(?:\s|$)|\s(?:[—–]|--?)\s)"
)
_AGAINST = re.compile(
    r"\b(?:decontaminat\w{2,3}|filtered|checked|screened|dedup\w{2,7})\sagainst\s(?:[^;).]|\.(?=\w)){1,400}", re.I
)
_PREDICATE = re.compile(r"\s(?:(?:were|are)\s|(?:only|solely)\s(?:for|to|as)\s)[^()]{1,300}$|\s\w{3,10}\ssplits\.?$")
_SCORED = phrase(r"scores?|accuracy|achiev\w{1,3}|evaluated|pass@\d{1,3}")
_REFERS_BACK = re.compile(r"(?:it|they|th(?:at|is|ese|ose))\b", re.I)
_DENIED_TAIL = re.compile(r",\s(?:and\s|but\s)?(?=(?:no|not|never)\s)|\s(?:and|with)\s(?=no\s|never\s)")
_BASE = phrase(
    r"base (?:model|checkpoint|weights)(?!['’]s)|(?:fine ?tuned|initiali[sz]ed|start(?:ed|s|ing)?) from"
    r"|(?:fine ?tune|fine ?tuned version) of|we (?:fine ?tuned?|train(?:ed)?(?= \S{1,160} on\b))"
)
_NO_BASE = phrase(r"no (?:base|pretrained) (?:model|checkpoint)|base model (?:is |was )?none|trained from scratch")
_HOLDOUT = re.compile(
    r"(\d{1,2}(?:\.\d{1,3})?\s?%)\s(?:\w{1,12}\s){0,6}?(?:held[-\s]out|hold[-\s]?out|set aside)"
    r"|(?:held?[-\s]out|hold[-\s]?out)[\s:]{1,3}(?:\w{1,12}\s){0,2}?(\d{1,2}(?:\.\d{1,3})?\s?%)",
    re.I,
)
_TOTAL = phrase(
    r"total(?:ling|ing|s)?|in all|altogether|combined"
    r"|(?:training|final|sft) (?:set|file|corpus|mix|mixture|data|dataset)(?: \S{1,80})?"
    r" (?:has|had|holds|contains|is|was)"
)
_TOTAL_ASIDE = re.compile(
    r"\(([\d,]{1,15})\s(?:\w{1,12}\s)?(?:in\s)?(?:total|all)\)(?=\.?$)|\(total:?\s([\d,]{1,15})[\s\w]{0,12}\)(?=\.?$)"
)
_ALL_SPLITS = re.compile(r"\b(?:all|only)\b[^.]{0,80}?\b(train)\ssplits\b|\b(train)\ssplits\sonly\b", re.I)
_NAME_AND_COUNT = re.compile(r"([A-Za-z][\w\s-]{1,60})\s\((?:[~≈]|about\s)?\d[\d,.]{0,12}[kKM]?\)\.?")


def labelled(text: Text) -> tuple[Text | None, Text]:
    """The label and the rest of `**label** rest`, `label: rest` or `label - rest`."""
    match = _LABEL.match(text.value)
    if not match:
        return None, text.saying(text.value.replace("**", ""))
    rest = text.part(match.end())
    return text.part(*match.span(match.lastindex or 0)), rest.saying(rest.value.replace("**", "").lstrip("—–-: "))


def _bounded(text: Text, declared: Declared) -> Text:
    if len(text.value) > _LONGEST_PASSAGE:
        declared.todos.append(f"{text.cite} is a long passage, and only its start was read")
    return text.part(0, _LONGEST_PASSAGE)


def read_item(text: Text, context: Context, declared: Declared, details: list[Pair] | None = None) -> None:
    """An item of a list of sources."""
    label, rest = labelled(_bounded(text, declared))
    read_labelled(label, rest, context, declared, details)


def read_labelled(
    label: Text | None, rest: Text, context: Context, declared: Declared, details: list[Pair] | None = None
) -> None:
    """Add what a list item or a line of the form `label: rest` declares."""
    if label and read_overall(label.value, rest, declared):
        return
    if label and not details and rest and (NOTHING.fullmatch(rest.value) or re.match(r"none\b", rest.value, re.I)):
        return
    whole = _bounded(rest, declared)
    rest = _without_steps(whole, declared)
    is_group = label and (meaning_of(label.value) or ABOUT_DATA.fullmatch(label.value) or label.find(NEVER_ACQUIRED))
    first = next(iter(rest.split(_SENTENCE)), rest)
    subjects = [part for part in first.split(_ITEM) if _names_place(part, declared)]
    is_own_name = label and _names_place(label, declared)
    if label and not is_own_name and (is_group or len(subjects) > 1):
        read_passage(rest, (label, *context), declared, is_listed=True)
    elif label or details or (len(_items(first, declared)[0]) == 1 and not _is_overall(first)):
        if label or not DENIAL.match(rest.value):
            entry = Entry(label, [("", rest), *(details or [])], context)
            add_if_described(entry, declared)
    else:
        read_passage(rest, context, declared, is_listed=True)


def add_if_described(entry: Entry, declared: Declared) -> None:
    """A label with no count, origin, file or role, such as `Learning rate`, is not a source."""
    before = len(declared.sources)
    add_entry(entry, declared)
    if len(declared.sources) > before:
        claim = declared.sources[-1]
        if not claim.origin and claim.values.keys().isdisjoint(("rows", "path", "role", "derived", "split")):
            declared.sources.pop()
            if not claim.is_in_readme:
                declared.todos.append(f"{claim.place.cite} lists {claim.get('name')}; add it if it is a source")


def _without_steps(text: Text, declared: Declared) -> Text:
    declared.state("holdout", text.find(_HOLDOUT))
    for against in text.find_all(_AGAINST):
        _read_clause(against, (), declared, is_listed=False)
    return text.without(_AGAINST)


def read_passage(text: Text, context: Context, declared: Declared, *, is_listed: bool = False) -> None:
    """Add what running text declares, clause by clause."""
    plain = _bounded(text.saying(text.value.replace("**", "")), declared)
    latest: list[SourceClaim] = []
    denied_names: list[Text] = []
    for sentence in _without_steps(plain, declared).split(_SENTENCE):
        for clause in sentence.split(_CLAUSE):
            known = len(declared.sources)
            head, *denied = clause.split(_DENIED_TAIL) or [clause]
            # `X was fetched, but not used` is one statement. `X, and never Y` is two.
            is_one = not any(_names_place(tail, declared) for tail in denied)
            if not _read_base_clause(clause, declared):
                _read_clause(clause if is_one else head, context, declared, is_listed=is_listed)
            if not declared.sources[known:] and _REFERS_BACK.match(clause.value):
                # `We did not train on X; it was used only for decontamination.`
                for name in denied_names if not latest and role_in(clause) else ():
                    add_entry(Entry(name, [], (clause,), is_listed), declared)
                # `X was fetched for a first run. That run was abandoned.`
                unused = clause.find(NOT_USED)
                for claim in latest:
                    claim.offer("role", role_in(clause) or (unused and unused.saying("excluded")))
            latest = declared.sources[known:]
            denied_names = [name for name, _ in phrases.data_sets(clause)] if clause.find(NOT_USED) else []
            if not latest:
                declared.state("split of all", clause.find(_ALL_SPLITS))


def _is_overall(text: Text) -> bool:
    return bool(text.find(_TOTAL) or text.find(_NO_BASE) or _base_named(text))


def _base_named(clause: Text) -> Text | None:
    cue = _BASE.search(clause.value)
    if not cue:
        return None
    after = clause.part(cue.end())
    named = re.match(
        r"[\s,:(`]{0,4}(?:(?:is|was|the|model|pinned)[\s,:`]{1,3}){0,3}(?:https://\S{1,20}?/)?", after.value
    )
    repo = named and phrases.REPO.match(after.value[named.end() :])
    if repo and not phrases.FILE.fullmatch(repo[0]):
        return after
    is_before = re.search(r"\b(?:as|is|was)\s(?:the|our)\s$|\((?:the\s)?$", clause.value[: cue.start()])
    return clause if is_before and len(phrases.REPO.findall(clause.value)) == 1 else None


def _read_base_clause(clause: Text, declared: Declared) -> bool:
    """Whether the clause says nothing more."""
    if none := clause.find(_NO_BASE):
        declared.state("base model", none.saying("none"))
    named = _base_named(clause)
    if not named or clause.find(NOT_USED):
        return False
    base, *data = named.split(re.compile(r"\s(?:on|using)\s"))
    read_base(base, declared)
    for text in data:
        _read_clause(text, (text.saying("trained on"),), declared, is_listed=False)
    return True


def _names_place(text: Text, declared: Declared) -> bool:
    maker = phrases.GENERATED_BY.search(text.value)
    head = text.part(0, maker.start()) if maker else text
    ids = [repo for repo in phrases.repos(head, declared.folder) if not phrases.names_model(repo)]
    urls = [url for url in head.find_all(phrases.URL) if not url.find(phrases.MODEL_URL)]
    return bool(ids or urls or phrases.data_sets(head))


def _items(clause: Text, declared: Declared) -> tuple[list[Entry], list[Text]]:
    """The things that a clause lists, each with the words that follow it, and the words before the first."""
    items: list[Entry] = []
    lead: list[Text] = []
    for part in clause.split(_ITEM):
        names_place = _names_place(part, declared)
        has_count = any(noun for _, noun in phrases.counts(part))
        if (named := _NAME_AND_COUNT.fullmatch(part.value)) and not names_place and " + " in clause.value:
            items.append(Entry(part.part(*named.span(1)), [("", part)]))
            continue
        is_detail = items and not names_place and _is_detail(part, items[-1], declared)
        is_made = bool(phrases.GENERATED_BY.search(part.value) and part.find(phrases.FILE)) and not items
        if (names_place or has_count or is_made) and not is_detail:
            items.append(Entry(None, [("", part)]))
        elif own := part.find(phrase(r"own (?:responses|outputs|generations|completions|answers)")):
            items.append(Entry(own, [("", part)]))
        elif items:
            first = items[-1].pairs[0][1]
            gap = "\n" * (part.line - first.line - first.value.count("\n"))
            items[-1].pairs = [("", first.saying(f"{first.value}, {gap}{part.value}"))]
        else:
            lead.append(part)
    return items, lead


def _is_detail(part: Text, item: Entry, declared: Declared) -> bool:
    """In `org/name, 5,000 rows` and `of which 300 pairs were kept` the count belongs to what came before."""
    earlier = item.pairs[0][1]
    if re.match(r"(?:of which|kept|keeping|leaving|from which)\b", part.value, re.I):
        return True
    is_plain_count = any(len(noun.split()) == 1 for _, noun in phrases.counts(part)) and not part.find(DERIVED)
    return is_plain_count and _names_place(earlier, declared) and not phrases.counts(earlier)


def _read_clause(clause: Text, context: Context, declared: Declared, *, is_listed: bool) -> None:
    if DENIAL.match(clause.value):
        return
    if total := _TOTAL_ASIDE.search(clause.value):
        declared.state("total", phrases.as_count(clause.part(*total.span(total.lastindex or 0))))
        clause = clause.without(_TOTAL_ASIDE).part(0)
    items, lead = _items(clause, declared)
    totals = [item for item in items if _is_total(item, lead if item is items[0] else [], len(items), clause, declared)]
    for item in totals[:1]:
        declared.state("total", phrases.counts(item.pairs[0][1])[0][0])
        read_training_file(clause if len(items) == 1 else item.pairs[0][1], declared)
    items = [item for item in items if item not in totals]
    shared = _shared_words(items, lead)
    role = role_in(clause)
    if clause.find(_SCORED) and not role:
        return
    cues = (phrases.HUB_URL, TRAINING, GENERATED, PROVIDED, DERIVED, ACQUIRED, ABOUT_DATA, phrase("used?|uses"))
    is_about_data = is_listed or role or any(clause.find(cue) for cue in cues)
    for item in items:
        if is_about_data or (context and not phrases.data_sets(item.pairs[0][1])):
            add_entry(Entry(item.label, item.pairs, (*shared, *context), is_listed), declared)


def _is_total(item: Entry, lead: list[Text], items: int, clause: Text, declared: Declared) -> bool:
    text = item.pairs[0][1]
    found = phrases.counts(text)
    if not found or any(cue.search(found[0][1]) for cue in (GENERATED, PROVIDED, DERIVED)) or text.find(GENERATED):
        return False
    if any(words.find(_TOTAL) for words in (text, *lead)):
        return not text.find(phrases.URL)
    # `trained on 13,933 rows: 526 provided, ...`
    is_plain = re.fullmatch(r"(?:training )?(?:rows|examples|samples)", found[0][1])
    introduces = items == 1 or re.search(rf"{found[0][1]}\s?:", clause.value)
    return bool(is_plain and introduces and text.find(TRAINING) and not _names_place(text, declared))


def _shared_words(items: list[Entry], lead: list[Text]) -> Context:
    """What comes before the first item, and the predicate after the last, hold for all of them."""
    if not items:
        return ()
    first, last = items[0].pairs[0][1], items[-1].pairs[0][1]
    # `the train splits of A and B`, wherever in the first item that stands.
    splits = first.find(re.compile(r"\b\w{3,15}\ssplits\sof\b"))
    opening = re.match(r"(?:(?!\S{0,60}[/\d]|\S{1,60}[A-Z]|\()\S{1,30}\s{1,9}){1,12}", first.value)
    predicate = _PREDICATE.search(last.value)
    shared = [last.part(predicate.start())] if predicate else []
    shared += [splits] if splits else []
    return (
        *shared,
        *([first.part(0, opening.end())] if opening and not _NAME_AND_COUNT.fullmatch(first.value) else []),
        *lead,
    )
