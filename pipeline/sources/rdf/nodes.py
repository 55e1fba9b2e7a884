"""Nodes without a name that stand for one value: a quantity, an address or a list."""

from collections.abc import Callable, Sequence

from pipeline.format.literals import read
from pipeline.names import RDF, XSD, title
from pipeline.sources.rdf.statement import Statement

# Local names, which schema.org, vCard, QUDT, GoodRelations and Wikibase share or spell alike.
_AMOUNTS = ("value", "numericValue", "hasValue", "hasCurrencyValue", "quantityAmount", "amount")
_UNITS = ("unitText", "unit", "hasUnit", "quantityUnit", "currency", "hasCurrency", "unitCode")
_ADDRESS = (
    ("streetAddress", "street-address"),
    ("addressLocality", "locality"),
    ("addressRegion", "region"),
    ("postalCode", "postal-code"),
    ("addressCountry", "country-name"),
)
_UNIT_CODES = {
    "KGM": "kg",
    "GRM": "g",
    "TNE": "t",
    "LBR": "lb",
    "LTR": "l",
    "MLT": "ml",
    "MTK": "m²",
}
_UNIT_CODES |= {"MMT": "mm", "CMT": "cm", "MTR": "m", "KMT": "km", "INH": "in", "FOT": "ft"}
"""The commonest of the UN/CEFACT codes that `schema:unitCode` takes."""

Name = Callable[[str], str | None]


def single_value(
    statements: Sequence[Statement], name: Name, language: str
) -> tuple[str, str | None, list[Statement]] | None:
    """A quantity or an address as one object: its text, its datatype and the statements read."""
    parts = {title(s.predicate): s for s in reversed(statements)}

    def text(statement: Statement) -> str | None:
        return statement.object if statement.datatype else name(statement.object)

    if amount := next((parts[key] for key in _AMOUNTS if key in parts), None):
        unit = next((parts[key] for key in _UNITS if key in parts and text(parts[key])), None)
        if unit is None:
            return amount.object, amount.datatype, [amount]
        if amount.datatype is None:  # A salary has a currency, and a value with a unit of its own.
            return None
        number = read(amount.object, amount.datatype, language).forms.get("grouped", amount.object)
        symbol = str(text(unit))
        currency = parts.get("currency", unit)
        if currency is not unit and text(currency):
            rate = f"{number} {text(currency)}/{_UNIT_CODES.get(symbol, symbol)}"
            return rate, XSD + "string", [amount, currency, unit]
        return f"{number} {_UNIT_CODES.get(symbol, symbol)}", XSD + "string", [amount, unit]
    lines = [parts[key] for keys in _ADDRESS for key in keys if key in parts and text(parts[key])]
    if lines:
        return ", ".join(dict.fromkeys(str(text(s)) for s in lines)), XSD + "string", lines
    return None


def is_member(predicate: str) -> bool:
    """Whether it leads from a list or a container to a member, or to the rest of the list."""
    return predicate.startswith(RDF + "_") or predicate in (RDF + "first", RDF + "rest")
