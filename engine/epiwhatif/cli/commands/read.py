"""`epiwhatif read`: the clean series as CSV."""

from typing import Any

from epiwhatif.cli.output import File, Out, refuse_overwrite, tell, write_table
from epiwhatif.cli.reading_options import with_reading_options


@with_reading_options
def read(file: File, reading: dict[str, Any], out: Out = None) -> None:
    """Print the series that a file holds, as CSV, with notes on how it was read."""
    from epiwhatif.cases.listing import listing
    from epiwhatif.cases.reading import read_cases

    refuse_overwrite(out, file)
    series = read_cases(file, **reading)
    tell(series.notes, "note: ")
    write_table(listing(series), out)
