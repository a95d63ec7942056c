"""R's model formulas, read by recursive descent. Nothing here looks at the data.

A formula holds two languages. Outside a function, operators join sets of terms: `a*b` is a, b and
their interaction. Inside a function, and left of the `~`, they are arithmetic.
"""

from __future__ import annotations

from ..inputs.limits import MAX_MAGNITUDE
from ..inputs.text import printable_text, show_value
from ..reference import InputError
from .expressions import FUNCTIONS, ZERO_TREE, is_condition, sources_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import NoReturn

    from .expressions import Tree

    # Terms in order, each a set of positions among the variables. The values are unused.
    TermSet = dict[frozenset[int], None]

MAX_FORMULA_LENGTH = 100_000
MAX_FORMULA_NESTING = 50
MAX_FORMULA_TERMS = 10_000
MAX_FORMULA_WORK = 1_000_000  # variables in all the terms formed on the way, repeats included
MAX_BASIS_SIZE = {"poly": 15, "ns": 50}

_TOKEN_PATTERN = r"""(?xs)
    (?P<number> (?: [0-9]+ \.? [0-9]* | \. [0-9]+ ) (?: [eE] [-+]? [0-9]+ )? L? )
  | (?P<name> [\w.]+ | ` (?: [^`\\] | \\. )+ ` )
  | (?P<text> " (?: [^"\\] | \\. )* " | ' (?: [^'\\] | \\. )* ' )
  | [<>=!]= | \*\* | % \w* % | \S"""
_COMPARISON_RANK, _SIGN_RANK = 3, 6
_OPERATOR_RANKS = {
    **{"|": 1, "&": 2, "+": 4, "-": 4, "*": 5, "/": 5, "^": 7},
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], _COMPARISON_RANK),
}
_FACTOR_NAMES = ("factor", "as.factor", "C")
_BASIS_ARGUMENTS = {"poly": ("degree", "raw"), "ns": ("df", "knots")}
_FORMULA_REMEDIES = {
    "/": "write a + a:b for b nested in a, or I(a/b) for a ratio",
    "%in%": 'write a:b for nesting, or I(x == "a" | x == "b") for a set of levels',
    "|": 'there are no random effects; for grouped rows, set cluster="COL"',
    "$": "name the column alone",
    "=": "compare with ==",
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!=", "&", "!"], "put a condition inside I(...)"),
    **dict.fromkeys(["bs", "s", "te", "rcs", "lo"], "use a natural spline, such as ns(x, 3)"),
    **dict.fromkeys(["relevel", "ordered"], "use factor(x), and set its reference level"),
    **dict.fromkeys(["cut", "ifelse"], "use conditions, such as I(x > 30 & x <= 40)"),
    **dict.fromkeys(["log2", "log10", "log1p"], "write it with log, as in I(log(x)/log(2))"),
    **dict.fromkeys(["scale", "mean", "sd"], "write the numbers in, as in I((x - 50)/10)"),
    **dict.fromkeys([*_FACTOR_NAMES, "poly", "ns", "offset"], "make it a term of its own"),
    "interaction": "write a:b",
    "cbind": "it belongs left of the ~",
}


class Variable:
    """What a term multiplies: an expression, as it is or inside factor, offset, poly or ns.

    For those two, `size` is the number of columns, with `raw` powers or on the given `knots`.
    """

    size = 1
    raw = False
    knots: Sequence[float] = ()

    def __init__(self, name: str, tree: Tree, kind: str = "plain") -> None:
        self.name = name
        self.tree = tree
        self.kind = kind


class Formula:
    """A model's terms, in R's order, and its response.

    `response` is one expression, or successes and failures. `target` is its column, if it is just
    a column. `sources` are the columns of the right side; `categories` must be read as levels.
    `named` holds the columns that it spells out, which those of a dot are not.
    """

    named: Collection[str] = ()

    def __init__(
        self,
        response_name: str,
        response: Sequence[Tree],
        terms: Sequence[Sequence[Variable]],
        offsets: Sequence[Variable] = (),
        intercept: bool = True,
    ) -> None:
        self.response_name = response_name
        self.response = response
        self.terms = terms
        self.offsets = offsets
        self.intercept = intercept
        self.variables = list(dict.fromkeys(variable for term in terms for variable in term))
        plain = len(response) == 1 and response[0][0] == "column"
        self.target: str | None = response[0][1] if plain else None
        self.response_sources = list(dict.fromkeys(sources_of(*response)))
        used = [variable.tree for variable in (*self.variables, *offsets)]
        self.sources = list(dict.fromkeys(sources_of(*used)))
        self.categories = {v.tree[1] for v in self.variables if v.kind == "factor"}

    def without(self, columns: Collection[str]) -> Formula:
        """Return the formula less the terms that use any of these columns."""
        gone = {v for v in self.variables if any(name in columns for name in sources_of(v.tree))}
        terms = list(filter(gone.isdisjoint, self.terms))
        return Formula(self.response_name, self.response, terms, self.offsets, self.intercept)


def parse_formula(text: str, columns: Collection[str], dot: Iterable[str] | None = None) -> Formula:
    """Read a formula about these columns. `.` is those of `dot`, or all, but for the response's.

    >>> formula = parse_formula("y ~ (a + b + log(c))^2 - a:b", ["y", "a", "b", "c"])
    >>> [":".join(variable.name for variable in term) for term in formula.terms]
    ['a', 'b', 'log(c)', 'a:log(c)', 'b:log(c)']
    """
    if not isinstance(text, str):
        raise InputError(f'formula: expected text such as "y ~ a + b", got {show_value(text)}')
    if len(text) > MAX_FORMULA_LENGTH:
        raise InputError(f"formula: over {MAX_FORMULA_LENGTH:,} characters; use . for the columns")
    return _FormulaParser(text, columns).formula(columns if dot is None else dot)


class _ExpressionParser:
    """Reads tokens, and the arithmetic that they spell."""

    def __init__(self, text: str, columns: Collection[str]) -> None:
        import re

        self.text = text
        self.columns = set(columns)
        self.named: set[str] = set()
        # A token's kind is "number", "name", "text" or "end", or else the operator itself.
        self.kinds, self.words, self.starts = [], [], []
        for match in re.finditer(_TOKEN_PATTERN, text):
            word = "^" if match[0] == "**" else match[0]
            self.kinds.append(match.lastgroup or word)
            self.words.append(word)
            self.starts.append(match.start())
            if word in "\"'`":
                self.fail("nothing is quoted here; close the quote", len(self.words) - 1)
        self.kinds += ["end", "end"]
        self.words += ["", ""]
        self.starts += [len(text)] * 2
        self.at = 0
        self.nesting = 0

    def fail(self, message: str, at: int | None = None) -> NoReturn:
        start = self.starts[self.at if at is None else at]
        before = printable_text(self.text[max(start - 40, 0) : start])
        after = printable_text(self.text[start : start + 30])
        place = f"  {before}{after}\n  {' ' * len(before)}^"
        raise InputError(f"formula, character {start + 1}: {message}\n{place}")

    def unexpected(self, wanted: str) -> NoReturn:
        word = self.words[self.at]
        if word in _FORMULA_REMEDIES and self.kinds[self.at] != "name":
            self.fail(f"{word} is not supported here; {_FORMULA_REMEDIES[word]}")
        self.fail(f"expected {wanted}, found {show_value(word) if word else 'the end'}")

    def take(self, *kinds: str) -> str:
        """Move past the next token and return it, if it is of one of these kinds."""
        if self.kinds[self.at] not in kinds:
            return ""
        self.at += 1
        return self.words[self.at - 1]

    def expect(self, kind: str, wanted: str = "") -> str:
        return self.take(kind) or self.unexpected(wanted or f'"{kind}"')

    def called(self) -> str:
        """Return the name of the function that is called next, if one is."""
        return self.words[self.at] if self.kinds[self.at : self.at + 2] == ["name", "("] else ""

    def descend(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_FORMULA_NESTING:
            self.fail(f"over {MAX_FORMULA_NESTING} nested operations; work it out as a column")

    def spelling(self, start: int) -> str:
        """Return the tokens from `start` to here, spaced as R prints them."""
        spelt = ""
        for i in range(start, self.at):
            kind, word = self.kinds[i], self.words[i]
            infix = i > start and self.kinds[i - 1] in ("name", "number", "text", ")")
            spaced = infix and kind not in "^/()"
            spelt += ", " if kind == "," else f" {word} " if spaced else word
        return spelt

    def number(self) -> float:
        value = float(self.expect("number", "a number").rstrip("L"))
        if value > MAX_MAGNITUDE:
            self.fail(f"the number is past {MAX_MAGNITUDE:g}; change the units", self.at - 1)
        return value

    def whole_number(self, what: str, most: int) -> int:
        value = self.number()
        if value % 1 or not 1 <= value <= most:
            self.fail(f"{what} must be a whole number from 1 to {most:,}", self.at - 1)
        return int(value)

    def column(self) -> Tree:
        name = _unquoted(self.expect("name", "a column, in `backticks` if its name is unusual"))
        if name not in self.columns:
            from difflib import get_close_matches

            spellings = {column.lower(): column for column in sorted(self.columns)}
            close = get_close_matches(name.lower(), spellings, 1)
            hint = f"did you mean `{printable_text(spellings[close[0]])}`?" if close else ""
            hint = hint or "put a name with spaces or signs in `backticks`, and a level in quotes"
            self.fail(f"there is no column {show_value(name)}; {hint}", self.at - 1)
        self.named.add(name)
        return ("column", name)

    def expression(self, least_rank: int = 1) -> Tree:
        """Read operands joined by the operators of at least this rank."""
        outer = self.nesting
        self.descend()
        tree = self.operand()
        while (rank := _OPERATOR_RANKS.get(self.kinds[self.at], 0)) >= least_rank:
            operator = self.take(*_OPERATOR_RANKS)
            if operator in ("==", "!=") and tree[0] == "column" and self.kinds[self.at] == "text":
                tree = ("is", tree[1], _unquoted(self.take("text")))
                tree = tree if operator == "==" else ("==", tree, ZERO_TREE)
            else:  # only ^ groups from the right
                tree = (operator, tree, self.expression(rank if operator == "^" else rank + 1))
            if rank == _COMPARISON_RANK <= _OPERATOR_RANKS.get(self.kinds[self.at], 0):
                self.fail("a comparison cannot go on; write I(1 < x & x < 3), or use brackets")
            if _tree_depth(tree) > MAX_FORMULA_NESTING:
                self.fail(f"over {MAX_FORMULA_NESTING} chained operations; work it out as a column")
        self.nesting = outer
        return tree

    def operand(self) -> Tree:
        function, word = self.called(), self.words[self.at]
        if function and function != "I" and function not in FUNCTIONS:
            remedy = _FORMULA_REMEDIES.get(function, "work it out as a column of the data")
            self.fail(f"{printable_text(function)}() is not supported here; {remedy}")
        if function or word == "(":
            self.at += 2 if function else 1
            tree = self.expression()
            if function == "log" and self.kinds[self.at] == ",":
                self.fail(f"log() takes no base; {_FORMULA_REMEDIES['log2']}")
            self.expect(")")
            return (function, tree) if function in FUNCTIONS else tree
        if self.take("+", "-"):
            return (word, ZERO_TREE, self.expression(_SIGN_RANK))
        if self.take("!"):
            return ("==", self.expression(_COMPARISON_RANK), ZERO_TREE)
        if self.kinds[self.at] == "text":
            self.fail('text can only follow a column and == or !=, as in I(x == "a")')
        if word in ("TRUE", "FALSE") and self.take("name"):
            return ("number", float(word == "TRUE"))
        return ("number", self.number()) if self.kinds[self.at] == "number" else self.column()


class _FormulaParser(_ExpressionParser):
    """Reads a whole formula, and expands its right side as it goes."""

    def formula(self, dot: Iterable[str]) -> Formula:
        self.variables: list[Variable] = []
        self.first_tokens: list[int] = []
        self.positions: dict[tuple[str, Tree], int] = {}
        self.intercept, self.subtracting, self.work = True, False, 0
        if self.text.find("~") < 1:
            self.fail("expected a response, a ~ and the terms, as in y ~ a + b")
        response = self.response()
        name = self.spelling(0)
        in_response = set(sources_of(*response))
        has_dot = ("name", ".") in zip(self.kinds, self.words)
        self.dot = [column for column in dot if column not in in_response] if has_dot else []
        self.expect("~")
        found = sorted(self.term_sum(), key=len)
        if self.kinds[self.at] != "end":
            self.unexpected("+ or the end")

        terms = [[self.variables[i] for i in sorted(term)] for term in found]
        offsets = [term[0] for term in terms if term[0].kind == "offset"]
        terms = [term for term in terms if term[0].kind != "offset"]
        if not terms and not self.intercept:
            self.fail("there is nothing to fit; add a term, or keep the intercept")
        formula = Formula(name, response, terms, offsets, self.intercept)
        formula.named = self.named
        if formula.target and self.words[0] in _FACTOR_NAMES and self.kinds[1] == "(":
            formula.categories.add(formula.target)
        for i in sorted(frozenset().union(*found)):
            self.check_use(self.variables[i], formula, self.first_tokens[i])
        return formula

    def check_use(self, variable: Variable, formula: Formula, at: int) -> None:
        if formula.target in set(sources_of(variable.tree)):
            self.fail("the response cannot be in a term too; take it out", at)
        bare = variable.kind == "plain" and variable.tree[0] == "column"
        if bare and variable.tree[1] in formula.categories:
            self.fail(
                f"column {show_value(variable.tree[1])} is used both with and without factor(); "
                "use one form, subtract the other from a dot, or copy the column",
                at,
            )

    def response(self) -> list[Tree]:
        function = self.called()
        if function == "cbind" or function in _FACTOR_NAMES:
            self.at += 2
            response = [self.expression()]
            if function == "cbind":
                self.expect(",", "a comma and the failures")
                response.append(self.expression())
            self.expect(")")
            return response
        tree = self.expression()
        if tree[0] == "/":
            self.fail("a proportion hides the number of trials; write cbind(k, n - k)", 0)
        return [tree]

    def term_sum(self) -> TermSet:
        terms = self.term_product()
        while sign := self.take("+", "-"):
            self.subtracting ^= sign == "-"
            others = self.term_product()
            self.subtracting ^= sign == "-"
            if sign == "+":
                self.add_terms(terms, others)
            else:
                for term in others:
                    terms.pop(term, None)
        return terms

    def term_product(self) -> TermSet:
        terms = self.term_interaction()
        while self.take("*"):
            others = self.term_interaction()
            self.add_terms(terms, [*others, *self.interactions(terms, others)])
        return terms

    def term_interaction(self) -> TermSet:
        terms = self.term_power()
        while self.take(":"):
            terms = self.interactions(terms, self.term_power())
        return terms

    def term_power(self) -> TermSet:
        self.descend()
        start = self.at
        if sign := self.take("+", "-"):
            self.subtracting ^= sign == "-"
            terms = self.term_power()
            self.subtracting ^= sign == "-"
            terms = terms if sign == "+" else {}
        else:
            terms = base = self.term_group()
            if self.take("^"):
                if self.words[start] not in ("(", "."):
                    self.fail("this ^ would change nothing; write I(x^2) for a square", self.at - 1)
                for _ in range(self.whole_number("the power", MAX_FORMULA_TERMS) - 1):
                    terms = self.interactions(base, terms)
        self.nesting -= 1
        return terms

    def term_group(self) -> TermSet:
        start = self.at
        if self.take("("):
            terms = self.term_sum()
            self.expect(")")
            return terms
        if self.kinds[start] == "number":
            number = self.number()
            if number not in (0, 1):
                self.fail("only 0 and 1 can stand alone; use I(...), or `backticks`", start)
            self.intercept = bool(number) != self.subtracting
            return {}
        if self.words[start] == "." and self.take("name"):
            variables = [Variable(name, ("column", name)) for name in self.dot]
        else:
            variables = [self.variable()]
        return self.add_terms({}, [frozenset([self.position(v, start)]) for v in variables])

    def position(self, variable: Variable, at: int) -> int:
        """Return a variable's place in the order of first mention."""
        key = ("factor()" if variable.kind == "factor" else variable.name, variable.tree)
        if key not in self.positions:
            self.positions[key] = len(self.variables)
            self.variables.append(variable)
            self.first_tokens.append(at)
        return self.positions[key]

    def interactions(self, left: TermSet, right: TermSet) -> TermSet:
        for side in left, right:
            if not side or any(self.variables[min(term)].kind == "offset" for term in side):
                self.fail("0, 1, an offset or nothing cannot interact; add it apart", self.at - 1)
        terms: TermSet = {}
        for term in left:
            self.add_terms(terms, [term | other for other in right])
        return terms

    def add_terms(self, terms: TermSet, others: Collection[frozenset[int]]) -> TermSet:
        terms.update(dict.fromkeys(others))
        self.work += sum(map(len, others))
        if len(terms) > MAX_FORMULA_TERMS:
            self.fail(f"this makes over {MAX_FORMULA_TERMS:,} terms; ask for fewer", self.at - 1)
        if self.work > MAX_FORMULA_WORK:
            self.fail("this is too long to expand; ask for fewer interactions", self.at - 1)
        return terms

    def variable(self) -> Variable:
        start, function = self.at, self.called()
        if function not in (*_FACTOR_NAMES, *_BASIS_ARGUMENTS, "offset"):
            tree = self.operand() if function else self.column()
            return Variable(self.spelling(start) if function else tree[1], tree)
        if function == "offset" and self.subtracting:
            self.fail("an offset cannot be taken away; write + offset(-x)")
        self.at += 2
        variable = Variable("", self.expression(), function)
        if function in _FACTOR_NAMES:
            variable.kind = "plain" if is_condition(variable.tree) else "factor"
            if variable.kind == "factor" and variable.tree[0] != "column":
                self.fail(f"{function}() takes a column or a condition; make this a column", start)
            if self.kinds[self.at] == ",":
                self.fail(f"{function}() takes one argument; set the reference level apart")
        elif function != "offset":
            self.basis_arguments(variable)
        self.expect(")")
        variable.name = self.spelling(start)
        return variable

    def basis_arguments(self, variable: Variable) -> None:
        size, option = _BASIS_ARGUMENTS[variable.kind]
        most = MAX_BASIS_SIZE[variable.kind]
        given: set[str] = set()
        while self.take(","):
            named = self.kinds[self.at + 1] == "="
            key = self.words[self.at] if named else size
            if key not in (size, option) or key in given or (given and variable.kind == "ns"):
                word = "or" if variable.kind == "ns" else "and"
                self.fail(f"{variable.kind}() takes only {size} {word} {option} = ..., once")
            given.add(key)
            self.at += 2 * named
            if key == size:
                variable.size = self.whole_number(size, most)
            elif key == "raw":
                if self.words[self.at] not in ("TRUE", "FALSE", "T", "F"):
                    self.unexpected("TRUE or FALSE")
                variable.raw = self.take("name").startswith("T")
            else:
                variable.knots = self.number_list()
                variable.size = len(variable.knots) + 1
                if variable.size > most:
                    self.fail(f"over {most - 1} knots; give fewer", self.at - 1)

    def number_list(self) -> list[float]:
        several = self.called() == "c"
        self.at += 2 * several
        numbers: list[float] = []
        while not numbers or (several and self.take(",")):
            numbers.append(-self.number() if self.take("-") else self.number())
        if several:
            self.expect(")")
        return numbers


def _tree_depth(tree: Tree) -> int:
    return 1 + max((_tree_depth(part) for part in tree if isinstance(part, tuple)), default=0)


def _unquoted(word: str) -> str:
    import re

    return re.sub(r"\\([\\\"'`])", r"\1", word[1:-1]) if word[0] in "\"'`" else word
