"""The table of roster sources. A new source needs a RosterSource member, a module and an entry here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from pipeline.model.profiles import LOCAL_NEWS_TAG, MODEL_LABELLED, SITE_LIST_TAG, Profile
from pipeline.model.terms import RosterSource
from pipeline.roster import bundled, local_news, nieman, owners, site_list


@dataclass(frozen=True)
class Download:
    url: str
    parse: Callable[[bytes], list[Profile]]
    served_by: str  # whom a run contacts, in words


@dataclass(frozen=True, kw_only=True)
class Source:
    label: str  # follows "drawn from"
    credit: tuple[str, str] | None = None  # a title and its address
    download: Download | None = None
    load_bundled: Callable[[], list[Profile]] | None = None  # its list before any request
    place_source: str | None = None  # who says where its outlets are
    fills_gaps: bool = False  # trusted for a name or place that a source above it leaves empty
    knows_owners: bool = False  # its owner outranks a stale tag in a source above it


# By rank: where two sources describe one outlet, the first is believed.
SOURCES = {
    RosterSource.OPERATOR: Source(
        label="the operator’s additions", place_source=RosterSource.OPERATOR, knows_owners=True
    ),
    RosterSource.SITE_LIST: Source(
        label="News Homepages’ site list",
        credit=("News Homepages, by Ben Welsh", "https://github.com/palewire/news-homepages"),
        download=Download(site_list.URL, site_list.parse, "GitHub"),
        load_bundled=bundled.load,
        place_source=SITE_LIST_TAG,
        fills_gaps=True,
    ),
    RosterSource.OWNERS: Source(
        label="papers of large chains",
        load_bundled=owners.load,
        place_source=MODEL_LABELLED,
        fills_gaps=True,
        knows_owners=True,
    ),
    RosterSource.LOCAL_NEWS: Source(
        label="3DLNews2",
        credit=("3DLNews2, by the NEWS Lab at William & Mary", local_news.URL),
        download=Download(local_news.URL, local_news.parse, "GitHub"),
        place_source=LOCAL_NEWS_TAG,
    ),
    RosterSource.NIEMAN: Source(
        label="outlets named by Nieman Lab",
        credit=("Nieman Lab, 20 May 2026", nieman.URL),
        download=Download(nieman.URL, nieman.parse, "niemanlab.org"),
    ),
}


def downloads(chosen: Collection[str]) -> dict[RosterSource, Download]:
    return {name: source.download for name, source in SOURCES.items() if source.download and name in chosen}


def contacted(chosen: Collection[str]) -> list[str]:
    return list(dict.fromkeys(download.served_by for download in downloads(chosen).values()))


def bundled_lists(chosen: Collection[str]) -> dict[RosterSource, list[Profile]]:
    return {name: source.load_bundled() for name, source in SOURCES.items() if source.load_bundled and name in chosen}
