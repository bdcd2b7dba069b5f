"""Formulas that use the caller's variables and call Python."""

import math

import numpy as np
import numpy.typing as npt

from .samples import numbers, people, readings, trades

TAX_RATE = 0.2


def local_variables():
    least, wanted = 100, "AAPL"
    return trades().where(["Size >= least", "Sym == wanted"])


def global_variable():
    return trades().update("Tax = Price * TAX_RATE")


def variables_as_columns():
    count, big, ratio, label, enabled = 3, 2**40, 0.5, "x", True
    return numbers(2).update(["A = X * count", "B = big", "C = ratio", "D = label", "E = enabled"])


def variable_from_numpy():
    median = float(np.median([row["Size"] for row in trades().iter_dict()]))
    return trades().update("Relative = Size / median")


def argument_of_a_function():
    def above(table, floor):
        return table.where("Price > floor")

    return above(trades(), 171.0), above(trades(), 400.0)


def loop_variable():
    table = numbers(3)
    for power in (2, 3):
        table = table.update(f"Power{power} = pow(X, power)")
    return table


def column_hides_variable():
    Size = -1
    return trades().view("Twice = Size * 2")


def list_in_a_match():
    watched = ["IBM", "MSFT"]
    return trades().where("Sym in watched"), trades().where("Sym not in watched")


def float_function():
    def commission(price: float, size: int) -> float:
        return max(1.0, price * size * 1e-4)

    return trades().update("Fee = commission(Price, Size)")


def integer_functions():
    def factorial(n: int) -> int:
        return math.factorial(n)

    def digits(n: int) -> np.int32:
        return len(str(n))

    return numbers().update(["F = factorial(X)", "Digits = digits(F)"])


def string_function():
    def tidy(name: str) -> str:
        return name.strip().title()

    return people().update("Name = tidy(Name)")


def predicate():
    def is_round_lot(size: int) -> bool:
        return size % 100 == 0

    return trades().where("is_round_lot(Size)")


def function_within_a_formula():
    def square(x) -> float:
        return float(x * x)

    return numbers(5).update("Y = sqrt(square(X) + square(X + 1)) + 1")


def dictionary_lookup():
    names = {"AAPL": "Apple", "MSFT": "Microsoft"}

    def company(sym: str) -> str | None:
        return names.get(sym)

    return trades().update("Company = company(Sym)")


def optional_argument():
    def kelvin(temp: float | None) -> float | None:
        return None if temp is None else temp + 273.15

    return readings().update("Kelvin = kelvin(Temp)")


def default_argument():
    def scaled(x: int, factor: int = 10) -> int:
        return x * factor

    return numbers(3).update(["A = scaled(X)", "B = scaled(X, 2)"])


def lambda_with_a_cast():
    halve = lambda x: x / 2
    return numbers(4).update("Y = (double) halve(X)")


def function_of_a_group():
    def swing(prices: npt.NDArray[np.float64]) -> float:
        return float(np.ptp(prices))

    return trades().group_by("Sym").view(["Sym", "Swing = swing(Price)"])


def function_that_gives_an_array():
    def countdown(n: int) -> npt.NDArray[np.int64]:
        return np.arange(n, 0, -1)

    return numbers(4).update("Step = countdown(X)").ungroup("Step")


def numpy_ufunc():
    log1p = np.log1p
    return trades().update("Log = (double) log1p(Price)")
