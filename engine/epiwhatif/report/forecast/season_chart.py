"""The season over the earlier ones, and each week's chance of being its peak."""

import altair as alt
import numpy as np
import pandas as pd

from epiwhatif.api.questions.season import Season
from epiwhatif.core.outlook import band_table
from epiwhatif.core.words import number_format
from epiwhatif.report import theme
from epiwhatif.report.forecast import fan

OUTLOOK, OLDER = "Outlook: median, 50% and 95% ranges", "Older seasons"
NAMED_SEASONS = 3
"""The latest earlier seasons get a colour each."""


def season_numbers(season: Season) -> pd.DataFrame:
    """A row a week: its ranges, its chance of being the peak, and each earlier season's value."""
    table = band_table(season.ends, season.draws)
    table["kind"] = np.where(table.index < season.weeks_so_far, "so far", "outlook")
    table["chance_of_peak"] = season.peak_week.to_numpy()
    return table.join(season.earlier.reset_index(drop=True))


def season_chart(season: Season) -> alt.LayerChart:
    series, table, so_far = season.series, season_numbers(season), season.weeks_so_far
    title, numbers = fan.count_title(series, "week"), number_format(series.quantity)
    this = season.name or "This wave"
    counts = table.assign(count=table["median"], label=this).iloc[:so_far]
    bands = table.iloc[max(so_far - 1, 0) :].assign(label=OUTLOOK)
    named = list(season.earlier.columns[-NAMED_SEASONS:])[::-1]
    earlier = table.melt("end", list(season.earlier), "season", "count").dropna()
    earlier["label"] = earlier["season"].where(earlier["season"].isin(named), OLDER)
    colours = {this: theme.BLUE}
    colours |= dict(zip(named, (theme.ORANGE, theme.GREEN, theme.PURPLE), strict=False))
    if len(named) < season.earlier.shape[1]:
        colours[OLDER] = theme.GREY
    colours[OUTLOOK] = theme.SKY  # Last: in a wider font, this long label would cover the next.
    x, colour = fan.time_axis(table), fan.legend_colours(colours)
    y = alt.Y("count:Q", title=title)
    kept = [*counts["count"].dropna(), *earlier["count"], *bands["median"].dropna()]
    tooltip = [
        alt.Tooltip("season:N", title="Season"),
        alt.Tooltip("count:Q", title=title, format=numbers),
    ]
    lines = alt.Chart(earlier).mark_line(strokeWidth=1.3, opacity=0.8, clip=True)
    layers = [
        lines.encode(x=x, y=y, color=colour, detail="season:N", tooltip=tooltip),
        *fan.fan_layers(bands, x, title, colour, numbers),
        alt.Chart(counts).mark_line(strokeWidth=3).encode(x=x, y=y, color=colour),
        fan.count_layer(counts, x, title, colour, numbers),
        *fan.value_axis(series.quantity, kept, bands["high95"].max()),
    ]
    return alt.LayerChart(layer=layers, height=theme.CHART_HEIGHT - 60)


def peak_week_chart(season: Season) -> alt.Chart:
    table = season.peak_week.reset_index()
    chart: alt.Chart = (
        alt.Chart(table, height=170)
        .mark_bar(color=theme.FORECAST, width=alt.ExprRef(f"0.7 * width / {len(table) + 1}"))
        .encode(
            x=fan.time_axis(table),
            y=alt.Y("chance:Q", title="Chance of peak", axis=alt.Axis(format=".0%")),
            tooltip=[
                fan.time_tooltip(table),
                alt.Tooltip("chance:Q", title="Chance", format=".0%"),
            ],
        )
    )
    return chart
