"""Reads an inequality that a user wrote. Python only parses it, and nothing but the arithmetic listed here is run."""

import ast
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from gamesim.errors import InputError, did_you_mean

LONGEST = 400
"""Characters. It also keeps the nesting within Python's limit on recursion."""
NAMES = ("loss", "L", "regret", "V", "T", "N", "K", "D", "q")
_FUNCTIONS: dict[str, np.ufunc] = {"sqrt": np.sqrt, "log": np.log, "exp": np.exp, "min": np.minimum, "max": np.maximum}
_BINARY: Any = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power}
_OPERATORS: dict[type, np.ufunc] = {**_BINARY, ast.USub: np.negative, ast.UAdd: np.positive}
_SPELLINGS = str.maketrans({"≤": "<=", "≥": ">=", "−": "-", "^": "**", "·": "*"})
_EXAMPLE = "as in `regret <= sqrt(T * log(N) / 2)`"

Side = Callable[[Mapping[str, Any]], Any]
"""Works out one side from arrays of values for the `NAMES`."""


class Inequality:
    """`measured` must not exceed `bound`. Raises `InputError` for text that is anything else."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise InputError(f"a formula has at most {LONGEST} characters, and this has {len(text):,}.")
        try:
            tree = ast.parse(" ".join(text.translate(_SPELLINGS).split()), mode="eval").body
        except (SyntaxError, ValueError):
            hint = f"Close each bracket, write each product with *, and compare with <=, {_EXAMPLE}."
            raise InputError(f"{text!r} cannot be read as a formula. {hint}") from None
        match tree:
            case ast.Compare(low, [ast.LtE()], [high]) | ast.Compare(high, [ast.GtE()], [low]):
                pass
            case _:
                raise InputError(f"{text!r} should be two sides with one <= or >= between them, {_EXAMPLE}.")
        if isinstance(low, ast.Name) and low.id == "loss" and "L" in _names(high):
            # Both sides would be mostly L, so any forecaster would seem to use nearly all of the bound.
            low, high = ast.Name("regret"), ast.BinOp(high, ast.Sub(), ast.Name("L"))
        self.measured, self.bound = _side(low), _side(high)
        self.names = _names(low) | _names(high)


def _names(tree: ast.expr) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _side(node: ast.expr) -> Side:
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool) and number < 1e308:
            return lambda values: float(number)  # never Python's integers, whose powers have no limit
        case ast.Name(name) if name in NAMES:
            return lambda values: values[name]
        case ast.Name(name):
            raise InputError(f"{name!r} is not a quantity that a formula knows. {did_you_mean(name, NAMES)}")
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            function, operands = _OPERATORS[type(operator)], [operand]
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            function, operands = _OPERATORS[type(operator)], [left, right]
        case ast.Call(ast.Name(name), operands, []) if name in _FUNCTIONS:
            function = _FUNCTIONS[name]
            if min(len(operands), 2) != function.nin:
                raise InputError(f"`{name}` takes {'one argument' if function.nin == 1 else 'two or more arguments'}.")
        case _:
            allowed = f"numbers, + - * / **, {', '.join(_FUNCTIONS)}, and {', '.join(NAMES)}"
            raise InputError(f"{ast.unparse(node)!r} cannot be part of a formula, which may use {allowed}.")
    parts = [_side(operand) for operand in operands]
    if function.nin == 1:
        return lambda values: function(parts[0](values))
    return lambda values: reduce(function, [part(values) for part in parts])
