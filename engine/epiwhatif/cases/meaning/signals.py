"""What the values measure: people counted, a rate, a share or a concentration."""

import re

import numpy as np

from epiwhatif.cases.account import Account, figure
from epiwhatif.cases.cells import vocabulary as words
from epiwhatif.cases.choices import Choices, Question
from epiwhatif.cases.meaning.entries import COLUMN_LABEL, Entries
from epiwhatif.cases.meaning.shapes import are_sevenths
from epiwhatif.core.arrays import Floats, Ints
from epiwhatif.core.errors import InputError
from epiwhatif.core.quantity import SIGNALS, Quantity, Signal

_PER = (
    (
        "per 100,000",
        words.Words("inc100", r"inzidenz 100+000(?![.,]?\d) 100+k hundred+thousand 10万"),
    ),
    ("per million", words.Words("pmp", r"million 1+000+000")),
    ("per 10,000", words.Words("10k", "10+000")),
    ("per 1,000", words.Words("1k", "1+000 thousand")),
)
_PLACE_IN_HEADER = (
    r"(?P<what>.+?_|.+? [a-z]+ )(?P<place>[A-Z].*)",
    r"(?P<place>[A-Z]{2})(?P<what>_[a-z_]+)",
)
_CONCENTRATION = re.compile(r"(?i)\b(?:gene )?(?:copies|gc|genkopien)(?: ?/ ?| per )\w+")


def descriptions(entries: Entries, at: Ints) -> list[str]:
    """The words that say what the values are: their header, then labels that all the rows share."""
    layout, texts = entries.layout, [entries.count]
    for column in layout.cells.columns:
        describes = words.MEASURE(column) or (column in layout.labels and not words.PLACE(column))
        if describes and column != entries.count:
            codes, labels = entries.labels(column)
            if np.ptp(codes[at]) == 0:
                texts.append(labels[codes[at[0]]])
    if entries.stacked:
        names = entries.labels(COLUMN_LABEL)[1]
        shared = set.intersection(*(set(words.fold(name).split()) for name in names))
        texts[0] = " ".join(word for word in words.fold(names[0]).split() if word in shared)
    return [*texts, *filter(None, [layout.units.get(entries.count)])]


def find_quantity(entries: Entries, at: Ints, choices: Choices, account: Account) -> Quantity:
    """From the choice, else from the header and labels, else from the values, or else asked."""
    if entries.line_list:
        dated_by = words.counted_signal(str(entries.timeline.column))
        return Quantity(choices.signal or dated_by or "cases")
    values = entries.values[at]
    values = values[~np.isnan(values)]
    said = " ; ".join([*entries.descriptions, *["%"] * entries.numbers.percent])
    signal = choices.signal or _named(entries, said, values)
    if signal is None:
        people = choices.kind == "prevalence" or choices.trailing == "average"
        signal = "cases" if people else _unnamed(entries, values, account)
    said = f"{said} ; {entries.layout.title}"
    if signal == "share":
        quantity = Quantity(signal, _share_unit(entries, said, values, choices, account))
    else:
        quantity = Quantity(signal, _unit(signal, said))
    if values.max(initial=0) > quantity.ceiling:
        text = f"{entries.count} reaches {figure(values.max())}, which is too much for a share."
        if choices.signal:
            raise InputError(f"{text} Choose another column or another signal.")
        raise Question(f"{text} What does it measure?", "signal", SIGNALS)
    account.guesses["signal"] = signal
    return quantity


def _fractional(values: Floats) -> bool:
    """Whether the values are not counts. A few halves are cases shared between places."""
    return bool((values % 1 != 0).sum() > 0.5 * (values != 0).sum())


def _named(entries: Entries, said: str, values: Floats) -> Signal | None:
    header, title = entries.descriptions[0], entries.layout.title
    fractional = _fractional(values) and not are_sevenths(values)
    if entries.denominators is not None:
        return "share"
    if words.PEOPLE(header) and not (fractional or words.measured_signal(header)):
        said = header
    for text in (said, *[title] * fractional):
        signal = words.measured_signal(text)
        if signal == "share" and values.max(initial=0) > 1 and words.INCIDENCE(text):
            # Some publishers call cases per 100,000 a proportion.
            signal = "share" if words.PERCENT(text) else "rate"
        if signal or (fractional and words.INCIDENCE(text) and not words.TRAILING_MEAN(text)):
            return signal or "rate"
    if words.WASTEWATER(title) and not words.PEOPLE(said):
        return "wastewater"
    if fractional and not words.TRAILING_MEAN(said):
        return None
    if _only_title_names_a_level(entries, said):
        raise Question(
            f"The title speaks of a rate or a share, but {entries.count} holds whole numbers. "
            "What do they measure?",
            "signal",
            SIGNALS,
        )
    if words.PREVALENCE(said):
        return "cases"
    in_title = None if words.PEOPLE(said) or words.CASES(title) else words.counted_signal(title)
    return words.counted_signal(said) or in_title or "cases"


def _only_title_names_a_level(entries: Entries, said: str) -> bool:
    """If a column of the table is a rate or a share, the title is about that one."""
    layout = entries.layout
    return (
        words.measured_signal(layout.title) is not None
        and not (words.PEOPLE(said) or words.CUMULATIVE(said) or words.counted_signal(said))
        and not any(map(words.measured_signal, layout.cells.columns))
    )


def _unnamed(entries: Entries, values: Floats, account: Account) -> Signal:
    """For values that are not whole, under a header that names no rate or share."""
    header = entries.descriptions[0]
    if words.PEOPLE(header) and values.max() > 1:
        signal = words.counted_signal(header) or "cases"
        text = f"{entries.count} was read as {signal}, though most values are not whole numbers."
        account.guess(text, "signal", signal, instead="rate")
        return signal
    # Admissions or visits below 1 are as often a rate or a percentage, which may pass 1 next week.
    if values.min() >= 0 and values.max() <= 1 and not _is_of_people(entries):
        account.guess(
            "All the values lie between 0 and 1, so they were read as shares.",
            "signal",
            "share",
            instead="rate",
        )
        return "share"
    raise Question(
        f"The values in {entries.count} are not whole numbers. What do they measure?",
        "signal",
        SIGNALS,
    )


def _is_of_people(entries: Entries) -> bool:
    return bool(words.PEOPLE(header := entries.descriptions[0]) or words.counted_signal(header))


def _share_unit(
    entries: Entries, said: str, values: Floats, choices: Choices, account: Account
) -> str:
    highest = values.max(initial=0)
    is_sure = entries.numbers.percent or entries.denominators is not None
    if is_sure and choices.out_of == "1":
        raise InputError(f"{entries.count} is in percent, so out_of (--out-of) cannot be 1.")
    out_of = choices.out_of or ("100" if is_sure or highest > 1 else None)
    if out_of is None:
        # No header settles it, since a spreadsheet keeps a cell that shows 26% as 0.26.
        # Visits of 0.22 are 0.22%, and so is 0.22 in a column whose other rows are percentages.
        of_visits = _is_of_people(entries) and not words.POSITIVE(said)
        hinted = of_visits and np.allclose(values, values.round(2))
        hinted |= _fractional(entries.values[entries.values > 1])
        is_percent = words.PERCENT(said) or (hinted and not words.FRACTION(said))
        out_of, other = ("100", "1") if is_percent else ("1", "100")
        meant = figure(highest * 100 / int(out_of))
        text = f"No share is above 1. The highest, {figure(highest)}, was read as {meant}%."
        account.guess(text, "out_of", out_of, instead=other)
    account.guesses["out_of"] = out_of
    return "%" if out_of == "100" else ""


def _unit(signal: Signal, said: str) -> str:
    if signal == "rate":
        return next((unit for unit, says in _PER if says(said.replace(",", ""))), "")
    found = _CONCENTRATION.search(said.replace("_", " ")) if signal == "wastewater" else None
    return found[0] if found else ""


def measure_name(entries: Entries) -> str:
    """The header, or for one that says only "value", the labels that say of what."""
    labels = [text for text in entries.descriptions[1:] if not words.is_total(text)]
    is_blank = re.fullmatch("(metric )?(values?|valor|valeur|wert)", words.fold(entries.count))
    return " ".join(dict.fromkeys(labels)) if is_blank and labels else entries.count


def find_place(entries: Entries, at: Ints, used: Ints, choices: Choices) -> str:
    """The chosen rows or column in the file's own words, without what names the measure.

    Of the chosen rows `at`, those `used` may be the file's own total alone.
    """
    parts = []
    for column in map(entries.layout.column, choices.where):
        codes, texts = entries.labels(column)
        names = [texts[code] for code in np.flatnonzero(np.bincount(codes[at]))]
        everything = len(names) == len(texts) > 1 or any(map(words.is_total, names))
        measure = (words.MEASURE(column) or words.STATUS(column)) and not words.PLACE(column)
        if everything or len(names) > 3 or measure or re.search("(?i)(type|level)$", column):
            continue
        if words.AGE(column) or words.SEX(column):
            parts.append(f"{column.replace('_', ' ')} {' and '.join(names)}")
        elif all(map(_could_be_place, names)):
            name = name_of(entries, at, " and ".join(names))
            parts.insert(0, f"{column.replace('_', ' ')} {name}" if name.isdecimal() else name)
    place = ", ".join(filter(None, [_column_as_place(entries), *parts]))
    return place or _only_place(entries, used)


def _could_be_place(label: str) -> bool:
    is_answer = words.is_yes(label) or (words.is_no(label) and len(label) > 1)
    is_disease = any(says(label) for says in words.PATHOGENS.values())
    is_measure = words.names_a_measure(label) or words.RATE(label)
    return (label.isupper() and len(label) == 2) or not (is_answer or is_disease or is_measure)


def _only_place(entries: Entries, at: Ints) -> str:
    """The last column of places that has one name throughout, since the widest comes first."""
    columns = [] if entries.line_list else entries.label_columns
    columns = [n for n in columns if words.PLACE(n) and not re.search("(?i)(type|level)$", n)]
    labels = map(entries.labels, columns)
    names = [texts[codes[at[0]]] for codes, texts in labels if np.ptp(codes[at]) == 0]
    names = [name for name in names if words.is_country(name) or not words.is_total(name)]
    return next((name for name in reversed(names) if re.search(r"[^\W\d]{2}", name)), "")


def name_of(entries: Entries, at: Ints, label: str) -> str:
    """A place's name, where `label` is its code and the file has both."""
    for column in entries.label_columns if re.fullmatch(r"[A-Z]?\d+", label) else ():
        codes, texts = entries.labels(column)
        if words.PLACE(column) and "name" in column.lower() and np.ptp(codes[at]) == 0:
            return texts[codes[at[0]]] or label
    return label


def _column_as_place(entries: Entries) -> str:
    """The header, in a table with a column for each place: Liberia, Flu cases Bronx, TX_cases."""
    layout = entries.layout
    others = [name for name in layout.numeric[:50] if name not in (entries.count, *layout.clocks)]
    if entries.stacked or entries.line_list or not others:
        return ""
    for pattern in _PLACE_IN_HEADER:
        parts = re.fullmatch(pattern, entries.count)
        if parts and sum(parts["what"] in name for name in others) > 1:
            place = parts["place"]
            return place if _could_be_place(place) and not words.is_total(place) else ""
    names = [name for name in (entries.count, *others) if not words.is_total(name)]
    all_places = all(len(n) > 1 and n[0].isupper() and not words.names_a_measure(n) for n in names)
    return entries.count if all_places and entries.count in names else ""
