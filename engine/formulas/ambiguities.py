"""These checks refuse spellings that the grammar could read, but that may mean something else.

Most come from letters standing side by side for a product, which can swallow an index, the name of
an unknown function, or the end of an exponent.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from engine.common.errors import unknown
from engine.formulas.tokens import CONSTANTS, FUNCTIONS, WORDS, FormulaError, Token, is_variable

FOREIGN = re.compile(
    r"(lg|ld|lb|sh|ch|th|sgn|sig|erf|mod|sqr|pow|(sin|tan)c|a(rc)?(sin|cos|tan)h|(sec|csc|cot)h)[xy]*",
    re.IGNORECASE,
)
"""Functions that Talweg lacks, and whose letters would pass for a product."""
PREFIXED = re.compile(
    r"(?P<capital>A(sin|cos|tan))(?!h)|(?i:"
    rf"[a-wz]{{2,}}({'|'.join(WORDS)})|[a-wz](abs|min|max)|[cfir]sqrt|[cf](exp|log)"
    r"|(a|ex)(sec|csc|cosec|cot|tg|ctg)h?)"
)
"""Two letters before a function's name, or one that makes a name in some programming language."""
Tokens = Sequence[Token]


class AmbiguousFormula(FormulaError):
    """This error marks a part of a formula that can be read in more than one way."""


def refuse_ambiguities(text: str, tokens: Tokens) -> None:
    """Raise for the first ambiguous part of a formula that is otherwise well formed."""
    padded = [*tokens, *[tokens[-1]] * 4]
    for i in range(len(tokens)):
        for check in CHECKS:
            for sentence, last in check(text, padded, i):
                raise AmbiguousFormula(sentence, tokens[i].start, last.end)


Findings = Iterator[tuple[str, Token]]
"""What to say, and the last token that it is about."""


def _unknown_function(text: str, tokens: Tokens, i: int) -> Findings:
    """Find the name of a function that Talweg lacks, as in sgn x or expit(x)."""
    if i and tokens[i - 1].end == tokens[i].start and _is_word(text, tokens[i - 1]):
        return
    end = i
    while _is_word(text, tokens[end]) and (end == i or tokens[end - 1].end == tokens[end].start):
        end += 1
    word, is_called = tokens[i:end], tokens[end].text == "("
    if len(word) < 2 or (word[-1].kind == "function" and len(word) < 3):
        return
    spelt = text[word[0].start : word[-1].end]
    follows_function = any(each.kind == "function" for each in word[:-1])
    is_lettered = _is_slider(word[-1]) and len(word[-1].text) == 1
    is_name = is_called and all(_is_slider(each) and len(each.text) == 1 for each in word[-2:])
    if (
        FOREIGN.fullmatch(spelt)
        or is_name
        or (follows_function and is_lettered and word[-2].kind != "function")
    ):
        yield _no_such_function(spelt), word[-1]


def _prefixed_function(text: str, tokens: Tokens, i: int) -> Findings:
    """Find letters before a function that may belong to its name, as in arsinh(x) or fabs(x)."""
    if match := PREFIXED.match(text, tokens[i].start):
        word = [each for each in tokens[i:] if each.start < match.end()]
        is_product = len(word) > 1 and all(len(each.text) == 1 for each in word[:-1])
        if word[-1].kind == "function" and (is_product or match["capital"]):
            yield _no_such_function(match[0]), word[-1]


def _no_such_function(name: str) -> str:
    return f"{unknown('function', name, FUNCTIONS)} For a product, put * between the letters."


def _index_or_call(text: str, tokens: Tokens, i: int) -> Findings:
    """Find what may be an index, or a call of a letter, as in x(1) or g(x)."""
    name, opening, inside, closing = tokens[i : i + 4]
    if name.kind != "name" or name.text in CONSTANTS or (opening.text, closing.text) != ("(", ")"):
        return
    if name.end != opening.start or (i and tokens[i - 1].text == "^"):
        return
    if text[opening.start] == "[" and not (inside.kind == "name" and is_variable(inside.text)):
        return
    is_index = _is_index(inside, tokens)
    if inside.text.isdigit() or is_index or text[opening.start] == "[":
        indexed = f"{name.text}[{inside.text if is_index or inside.text.isdigit() else 1}]"
        yield f"For an index, write {indexed}. For a product, write *.", closing
    elif is_variable(inside.text) and not (i and tokens[i - 1].kind in ("name", "function")):
        product = f"{name.text}*{inside.text}"
        yield f"There is no function “{name.text}”. For a product, write {product}.", closing


def _unmarked_index(text: str, tokens: Tokens, i: int) -> Findings:
    """Find a sum's index directly after a variable, as in xi."""
    name, index = tokens[i : i + 2]
    touches = name.kind == index.kind == "name" and name.end == index.start
    if touches and is_variable(name.text) and _is_index(index, tokens):
        yield f"For an index, write {name.text}[{index.text}]. For a product, write *.", index


def _exponent(text: str, tokens: Tokens, i: int) -> Findings:
    """Find an exponent whose end is unclear, as in e^-2x, 2^xy or x^1/2."""
    base, caret = tokens[i : i + 2]
    if caret.text != "^" or text[caret.start] not in "^*" or base.kind == "function":
        return
    first = i + 2 + (tokens[i + 2].text in ("+", "-"))
    power, after = tokens[first : first + 2]
    if power.kind not in ("number", "name"):
        return
    if power.text == "1" and after.text == "/" and power.end == after.start:
        yield "This can be read two ways. Put brackets round the power, as in x^(1/2).", after
    if base.text == "E" and is_variable(power.text):
        yield "Euler's number is a small e. For a slider, choose another letter.", base
    touches, is_fixed = power.end == after.start, not is_variable(power.text)
    goes_on = after.kind in ("name", "function") or after.text == "("
    is_in_doubt = touches and after.kind == "name" and after.text != "e" and power.kind == "name"
    if base.text == "e":
        is_in_doubt |= is_fixed and (goes_on or (after.text == "|" and _opens(tokens, first + 1)))
    elif base.kind == "number" and (base.text != "10" or power.kind == "name"):
        is_in_doubt |= is_fixed and touches and goes_on
    else:
        is_in_doubt &= not is_variable(base.text) or not is_fixed
    if is_in_doubt:
        yield "This can be read two ways. Put brackets round the power, or * after it.", after


def _bare_argument(text: str, tokens: Tokens, i: int) -> Findings:
    """Find an argument whose end is unclear, as in sin 2(x + 1), sin x/2, sin x y or √2x."""
    name, first = tokens[i], i + 1 + 2 * (tokens[i + 1].text == "^")
    if (
        name.kind != "function"
        or tokens[first].text in ("(", "|")
        or tokens[first].kind == "function"
    ):
        return
    end, has_variable = first + (tokens[first].text in ("+", "-")), False
    is_in_doubt = (
        name.text in ("sqrt", "log")
        and tokens[first].text.isdigit()
        and name.end == tokens[first].start
    )
    is_in_doubt &= tokens[first + 1].kind == "name"
    while tokens[end].kind in ("number", "name") or tokens[end].text == "^":
        is_apart = tokens[end - 1].end < tokens[end].start and tokens[end - 1].text != "^"
        is_in_doubt |= (
            has_variable and tokens[end].kind == "name" and (is_apart or tokens[end].text == "e")
        )
        has_variable |= is_variable(tokens[end].text)
        end += 1 + (tokens[end].text == "^" and tokens[end + 1].text in ("+", "-"))
    after, divisor = tokens[end : end + 2]
    is_in_doubt |= after.text == "(" and tokens[end - 1].text != "^"
    is_in_doubt |= after.text == "*" and not has_variable and name.text not in ("sqrt", "ln")
    is_in_doubt |= (
        after.text == "/"
        and (divisor.kind == "number" or _is_slider(divisor) or divisor.text == "pi")
        and has_variable
    )
    if is_in_doubt:
        yield (
            f"This can be read two ways. Put brackets round the argument of {name.text}.",
            tokens[end - 1],
        )


def _fraction(text: str, tokens: Tokens, i: int) -> Findings:
    """Find a divisor whose end is unclear, as in 1/2pi. (1/2x is taken as half of x.)"""
    slash, number, after = tokens[i : i + 3]
    if (
        slash.text == "/"
        and number.kind == "number"
        and after.text == "pi"
        and number.end == after.start
    ):
        yield "This can be read two ways. Put brackets round the divisor.", after


CHECKS: tuple[Callable[[str, Tokens, int], Findings], ...] = (
    _unknown_function,
    _prefixed_function,
    _index_or_call,
    _unmarked_index,
    _exponent,
    _bare_argument,
    _fraction,
)


def _is_word(text: str, token: Token) -> bool:
    spelt = text[token.start : token.end]
    return token.kind in ("name", "function") and spelt.isascii()


def _is_index(token: Token, tokens: Tokens) -> bool:
    """Return whether a letter runs through a range, as in i=1..n."""
    is_set = any(a.text == token.text and b.text == "=" for a, b in pairwise(tokens))
    return is_set and _is_slider(token) and any(each.text == ".." for each in tokens)


def _is_slider(token: Token) -> bool:
    return token.kind == "name" and not is_variable(token.text) and token.text not in CONSTANTS


def _opens(tokens: Tokens, bar: int) -> bool:
    return sum(each.text == "|" for each in tokens[:bar]) % 2 == 0
