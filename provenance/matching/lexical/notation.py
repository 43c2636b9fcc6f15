"""Mathematical notation: what each LaTeX command reads as, and which operator each symbol is."""

import unicodedata

_LAYOUT = (
    "begin end left right middle big bigg bigl bigr biggl biggr displaystyle textstyle scriptstyle limits nolimits "
    "quad qquad hline nonumber notag ensuremath operatorname mathop mbox hbox emph rm bf it cal bold boldsymbol "
    "text textbf textit textrm texttt textnormal mathbb mathbf mathcal mathfrak mathit mathrm mathscr mathsf mathtt "
    "frac dfrac tfrac cfrac dots ldots cdots vdots ddots dotsb dotsc dotsm colon vec textdollar"
)
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau upsilon phi chi psi omega"
)
_SYMBOLS = {
    "≤": "le leq leqslant",
    "≥": "ge geq geqslant",
    "<": "lt",
    ">": "gt",
    "≠": "ne neq",
    "!": "not",
    "≡": "equiv",
    "≈": "approx",
    "±": "pm mp",
    "·": "cdot times ast",
    "÷": "div",
    "°": "circ degree",
    "|": "mid vert lvert rvert",
    "∤": "nmid",
    "⌊": "lfloor rfloor",
    "⌈": "lceil rceil",
    "⟨": "langle rangle lbrace rbrace",
    "→": "to rightarrow longrightarrow mapsto implies iff leftrightarrow",
    "∈": "in",
    "∉": "notin",
    "⊆": "subset subseteq",
    "∪": "cup",
    "∩": "cap",
    "∧": "land wedge",
    "∨": "lor vee",
    "¬": "neg lnot",
    "ε": "varepsilon",
    "φ": "varphi",
    "l": "ell",
    "mod": "pmod bmod",
    "binom": "dbinom tbinom",
}
# These read as their own names. They are listed so that they are still known once their first letter has been eaten.
_EASILY_EATEN = "angle arccos arcsin arctan bar binom boxed forall tan triangle"

COMMANDS: dict[str, str] = {
    **dict.fromkeys(_LAYOUT.split(), ""),
    **{name: unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}") for name in _GREEK.split()},
    **{name: symbol for symbol, names in _SYMBOLS.items() for name in names.split()},
    **{name: name for name in _EASILY_EATEN.split()},
}
# Symbols that LaTeX and plain text both spell as words.
SPELLED_OUT = {"√": " sqrt ", "π": "pi", "∞": " infty ", "∑": " sum ", "∏": " prod ", "∫": " int "}
SPELLED_OUT |= {"∠": " angle ", "△": " triangle ", "∀": " forall ", "∃": " exists "}

# What may stand between two tokens, as bits. MARK is any punctuation, and CAPITAL the second token's first letter.
PLUS, MINUS, LESS, GREATER, EQUAL, BANG, FLOOR, CEILING, POINT, TIMES, OVER, POWER, SIGN, STOP, MARK, CAPITAL = (
    1 << bit for bit in range(16)
)
# Every notation writes these, so one that is missing is a difference.
WRITTEN = PLUS | MINUS | LESS | GREATER | EQUAL | BANG | FLOOR | CEILING
# Some notations leave these out, as `2x` and `x²` do, so only another one in its place is a difference.
IMPLIED = TIMES | OVER | POWER

OPERATORS = {
    symbol: bits
    for symbols, bits in {
        "+＋∪": PLUS,
        "-−–‐‑－⁻": MINUS,
        "±∓": PLUS | MINUS,
        "<＜": LESS,
        ">＞": GREATER,
        "≤⩽≦": LESS | EQUAL,
        "≥⩾≧": GREATER | EQUAL,
        "=＝≡": EQUAL,
        "≠": BANG | EQUAL,
        "!∤∉": BANG,
        "⌊⌋": FLOOR,
        "⌈⌉": CEILING,
        "|∣": FLOOR | CEILING,
        "*·×⋅∙": TIMES,
        "/÷∕": OVER,
        "^": POWER,
    }.items()
    for symbol in symbols
}
