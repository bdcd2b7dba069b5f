"""Formulas on strings."""

from deephaven import new_table
from deephaven.column import string_col

from .samples import numbers, people, readings, trades


def labels():
    return trades().view("Label = Side + ` ` + Size + ` ` + Sym + ` @ ` + Price")


def letter_case():
    return people().update(["Upper = Name.toUpperCase()", "Email = Email.toLowerCase()"])


def trimmed_lengths():
    return people().update(
        ["Name = Name.trim()", "Length = Name.length()", "Empty = Name.isEmpty()"]
    )


def fixed_width_fields():
    return people().update(
        ["State = Code.substring(0, 2)", "Number = Integer.parseInt(Code.substring(3))"]
    )


def domains():
    return (
        people().update("Domain = Email.substring(Email.indexOf(`@`) + 1)").count_by("N", "Domain")
    )


def prefixes_and_suffixes():
    return people().where("Code.startsWith(`NY`)"), people().where("!Email.endsWith(`a.example`)")


def search():
    return people().where("Name.toLowerCase().contains(`y`)")


def replacements():
    return people().view(
        [
            "Plain = Code.replace(`-`, ``)",
            "Masked = Code.replaceAll(`[0-9]`, `#`)",
            "Swapped = Code.replaceFirst(`(..)-(.*)`, `$2/$1`)",
        ]
    )


def regular_expression():
    return people().where("Code.matches(`[A-Z]{2}-0+1.?`)")


def split_and_pick():
    return people().update(["User = Email.split(`@`)[0]", "Words = Name.trim().split(` `).length"])


def split_into_rows():
    return people().view(["Code", "Word = Name.trim().split(` `)"]).ungroup("Word")


def initials():
    return people().update("Initial = Name.trim().charAt(0)").where("Initial != 'b'")


def comparisons():
    return trades().view(
        [
            "Sym",
            'Apple = Sym.equals("AAPL")',
            "Ibm = Sym.equalsIgnoreCase(`ibm`)",
            "Early = Sym < `J`",
        ]
    )


def numbers_as_text():
    return numbers(4).update(
        ["Id = `row_` + X", "Text = String.valueOf(X * 1.5)", "Flag = `` + (X > 1)"]
    )


def text_as_numbers():
    raw = new_table([string_col("Price", ["1.25", "-3e2"]), string_col("Count", ["12", "-7"])])
    return raw.update(["Price = Double.parseDouble(Price)", "Count = Long.parseLong(Count)"])


def guarded_nulls():
    return readings().update(
        ["Loud = isNull(Note) ? `` : Note.toUpperCase()", "Tag = Sensor + `:` + Note"]
    )
