"""The tokenizer cuts a typed formula into numbers, letters, functions and signs."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from engine.common.errors import InputError, unknown

FUNCTIONS = (
    *("sqrt", "exp", "ln", "log", "log10", "log2", "log1p", "abs", "min", "max"),
    *("sin", "cos", "tan", "sec", "csc", "cot", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
)
GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεθκμπρστφω"}
GREEK["λ"] = "lambda"
SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/"}
RELATIONS = {"<=": "<=", "=<": "<=", "≤": "<=", "⩽": "<=", "≦": "<=", "=": "=", "==": "="}
RELATIONS |= {">=": ">=", "=>": ">=", "≥": ">=", "⩾": ">=", "≧": ">="}
SPELLINGS |= RELATIONS | {"…": "..", "...": "..", "Σ": "sum", "∑": "sum"}
SPELLINGS |= {"[": "(", "{": "(", "]": ")", "}": ")", "√": "sqrt", **GREEK}
SYNONYMS = {"arcsin": "asin", "arccos": "acos", "arctan": "atan", "arctg": "atan", "tg": "tan"}
SYNONYMS |= {"cosec": "csc", "ctg": "cot", "cotg": "cot", "cotan": "cot"}
SPELLINGS |= SYNONYMS | {"X": "x", "Y": "y"}
WORDS = sorted([*FUNCTIONS, *GREEK.values(), *SYNONYMS], key=len, reverse=True)
LOGARITHM = r"log(?:[2-9]|[1-9][0-9]+)"
"""With its base, as in log3(x)."""
RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
LOWERED = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789", "_")
LEFT_SIDE = re.compile(r"\s*[a-zA-Z]\s*(\([\w\s,.…]*\))?\s*=(?![=<>])")
PATTERN = (
    r"(?P<number>([0-9]+(\.(?!\.)[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?)"
    rf"|(?P<word>[a-zA-Z]*?((?i:log1p)|(?i:{LOGARITHM})(?=\s*[(\[{{]|\s+[a-zA-Z]|\|[a-zA-Z]))|[a-zA-Z]+)"
    r"|(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)|\*\*|[<>=!]=|=[<>]|\.\.\.?|\S"
)
SUBSCRIPT = re.compile(r"_?[0-9]{1,6}(?![0-9]|\.(?!\.))|[₀-₉]{1,6}")
"""What numbers a name, as in x1, x_1 or x₁."""
SIGNS = (*"+-*/^(),|_", "..", *RELATIONS.values())
CONSTANTS = {"e": math.e, "pi": math.pi}


class FormulaError(InputError):
    """A FormulaError says what is wrong with a formula, and at which characters."""

    def __init__(self, sentence: str, start: int, end: int) -> None:
        super().__init__(sentence)
        self.start, self.end = start, max(end, start + 1)
        self.text = ""
        self.line = 0
        """0 for the objective, or else which line of the constraints is at fault, from 1.

        It is −1 for the list of variables.
        """

    @property
    def pointer(self) -> str:
        """Return the part of the formula around the fault, over a line of carets."""
        first = max(self.start - 40, 0)
        line = re.sub(r"\s", " ", self.text[first : first + 90])
        return f"  {line}\n  {' ' * (self.start - first)}{'^' * min(self.end - self.start, 50)}"


class Token(NamedTuple):
    kind: Literal["number", "name", "function", "sign", "end"]
    text: str
    start: int
    end: int

    def mistake(self, sentence: str) -> FormulaError:
        return FormulaError(sentence, self.start, self.end)


def is_variable(name: str) -> bool:
    """Return whether a name is a variable unless it is given a value: x, y, z or a numbered one."""
    return name in ("x", "y", "z") or (name[:1].isalpha() and name[-1].isdigit())


def spelling(name: str) -> str:
    """Return the one name that stands for x1, x_1, x[1] and x₁, or for θ and theta."""
    found = re.fullmatch(r"(\D+?)_?[\[{]?([0-9]{1,6})[\]}]?", name.strip().translate(LOWERED))
    stem, number = (found[1], str(int(found[2]))) if found else (name.strip(), "")
    is_letter = len(stem) == 1 or stem in GREEK.values()
    return SPELLINGS.get(stem, stem) + number if is_letter and stem.isalpha() else name.strip()


def tokens_of(text: str, words: Sequence[str] = (), first: int = 0) -> Iterator[Token]:
    """Yield the tokens of a text from a character on. Each of the `words` is a single name."""
    whole = "|".join([*map(re.escape, words), "(?!)"])
    pattern = re.compile(rf"(?P<known>(?<![a-zA-Z_])({whole})(?!\w))|{PATTERN}")
    while match := pattern.search(text, first):
        first = match.end()
        if match["known"]:
            yield Token("name", match[0], *match.span())
        elif match["number"]:
            yield Token("number", match[0], *match.span())
        elif match["raised"]:
            digits = match[0].translate(RAISED)
            yield from (Token("sign", sign, *match.span()) for sign in "^-"[: 1 + ("-" in digits)])
            yield Token("number", digits.lstrip("-"), *match.span())
        else:
            *before, last = _tokens(match, text[first:].lstrip()[:1] == "(")
            number = SUBSCRIPT.match(text, first)
            if number and last.kind == "name" and last.text not in CONSTANTS:
                first = number.end()
                last = last._replace(text=spelling(last.text + number[0]), end=first)
            yield from (*before, last)
    yield Token("end", "", len(text), len(text))


def _tokens(match: re.Match[str], is_called: bool) -> list[Token]:
    if match["word"] and not (is_called and match[0].lower() == "sum"):
        return _split(match[0], match.start(), is_called)
    return [_token(match[0].lower() if match["word"] else match[0], match.start())]


def _token(typed: str, start: int) -> Token:
    text = SPELLINGS.get(typed, typed)
    token = Token("sign", text, start, start + len(typed))
    if text in (*FUNCTIONS, "sum") or re.fullmatch(LOGARITHM, text):
        return token._replace(kind="function")
    if text.isascii() and text.isalpha():
        return token._replace(kind="name")
    if text in ("<", ">"):
        raise token.mistake(f"Write {text}=. With {text} alone, there may be no best point.")
    if text not in SIGNS:
        raise token.mistake(f"“{typed}” can't be used in a formula.")
    return token


def _split(word: str, start: int, is_called: bool) -> list[Token]:
    """Split a word such as xsin or pixy into known words and letters, or refuse a misspelling."""
    tokens = [
        _token(part[0].lower() if part[0][1:] else part[0], start + part.start())
        for part in re.finditer("|".join([LOGARITHM, *WORDS, "."]), word, re.IGNORECASE)
    ]
    letters = [token for token in tokens if len(token.text) == 1 and token.text not in "xyz"]
    trails = len(tokens) > 1 and tokens[-2].kind == "function" and tokens[-1] in letters
    if len(letters) > 3 - is_called or (is_called and trails):
        sentence = str(unknown("function", word, FUNCTIONS))
        if not is_called and "Did you mean" not in sentence:
            sentence = f"There is no function “{word}”. For a variable, add “variables {word}”."
        raise FormulaError(sentence, start, start + len(word))
    return tokens
