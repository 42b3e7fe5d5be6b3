"""Our count by Nieman Lab's definition, beside its figures and beside our own measure."""

import streamlit as st

from pages.components import frame
from pages.components.tables import plain_table
from pipeline.charts.rows import frame_of
from pipeline.figures.nieman import PUBLISHED, Comparison
from pipeline.roster.nieman import URL
from pipeline.wording import formats, headlines

view = frame.view()
ours, counts = Comparison.of(view.outlets), view.counts()
figures = [(f"Nieman Lab, {date}", *rest) for date, *rest in PUBLISHED]

st.title("Against Nieman Lab’s count", anchor=False)
if counts.read:
    frame.show_part(
        "lead",
        f"By Nieman Lab’s definition we count {ours.theirs:,} of the {formats.count(ours.read, 'outlet')} that we read."
        f" By our own, {ours.blackout:,} are in blackout, and {counts.crawler:,} of those shut out archive.org_bot.",
        f"Both definitions: {ours.both:,}. Only Nieman Lab’s: {ours.theirs - ours.both:,}. "
        f"Only ours: {ours.blackout - ours.both:,}. {headlines.caveats(counts)}",
    )
    us = f"{'Fictional demo' if view.fictional else 'This tracker'}, {headlines.as_of(counts)}"
    sample = f"The {formats.count(ours.read, 'US outlet')} that we read"
    figures += [
        (us, f"{ours.january:,}", sample, "January’s four"),
        (us, f"{ours.theirs:,}, of which {ours.theirs_local:,} known to be local", sample, "May’s list"),
        (us, f"{ours.blackout:,} in blackout", sample, "`archive.org_bot` and `ia_archiver`"),
    ]
else:
    st.info("No robots.txt has been read yet, so we have no count to set beside these.")
st.markdown(
    "\n".join(
        f"| {' | '.join(row)} |" for row in [("Who and when", "Count", "Sample", "Agents"), ("---",) * 4, *figures]
    )
)

if ours.read:
    st.header("By agent", anchor=False)
    rows = [
        {"Agent": agent, "By Nieman Lab’s definition": theirs, "In blackout": blackout}
        for agent, (theirs, blackout) in ours.by_agent.items()
    ]
    plain_table(frame_of(rows))
    st.caption("Both columns are our counts. A blank means that the definition does not look at that name.")

st.markdown(f"""
## Why the figures differ

- **Sample.** January’s figure covers every country on News Homepages’ list. May’s adds sites that the reporters checked
  themselves, and we have no list of those. Ours is US outlets only, and leaves out any whose file we could not read.
- **Date.** Outlets add and lift rules. Nieman Lab’s figures are from two days, and ours is from our latest check.
- **Definition.** Nieman Lab counts a site that disallows at least one of its agents. We read that as a group that names
  the agent and has any `Disallow` in force, however narrow. Our *blackout* needs the whole site or its stories to be
  barred. It also counts `ia_archiver` and a site-wide rule for `*`, and leaves out names such as Archive-It.

The published figures are from [Nieman Lab’s article of May 20, 2026]({URL}) and its article of January 28.
{"They are real. Only the demo’s own counts are invented." if view.fictional else ""}
""")
