"""One row a domain, from what each source last said."""

import pytest

from pipeline import roster
from pipeline.derive.roster import last_listed, merge_roster
from pipeline.listings import LOCAL_NEWS, NIEMAN, OPERATOR, OWNERS, SITE_LIST, Listing
from pipeline.records import RosterEntry
from tests.fakeweb import BLOCKED, OPEN
from tests.test_dates import DOMAIN, Logged


def says(source, **facts):
    return RosterEntry(**{"domain": DOMAIN, "host": DOMAIN} | facts, source=source)


def merged(*entries):
    return merge_roster(entries).listings[DOMAIN]


def test_sources_share_one_row_whatever_their_order():
    entries = [
        says(NIEMAN),
        says(LOCAL_NEWS, name="Herald Online"),
        says(SITE_LIST, host=f"www.{DOMAIN}", name="The Herald", other_names=["Herald East"], handle="herald"),
    ]
    listing = merged(*entries)
    assert (listing.host, listing.name, listing.handle) == (f"www.{DOMAIN}", "The Herald", "herald")
    assert (listing.other_names, listing.owner) == (["Herald East", "Herald Online"], None)
    assert merge_roster(entries).listed_by == {DOMAIN: sorted([NIEMAN, LOCAL_NEWS, SITE_LIST])}
    assert merged(*reversed(entries)) == listing


@pytest.mark.parametrize(("weaker", "stronger"), [(SITE_LIST, OWNERS), (OWNERS, OPERATOR)])
def test_an_owner_comes_with_its_source(weaker, stronger):
    stale = says(weaker, owner="Old Chain", owner_source="a tag")
    listing = merged(stale, says(stronger, owner="New Chain", owner_source="a filing"))
    assert (listing.owner, listing.owner_source) == ("New Chain", "a filing")
    assert merged(stale, says(stronger)).owner == "Old Chain"


@pytest.mark.parametrize(
    ("listed", "other", "place"),
    [
        ({"state": "OH", "scope": "local"}, OWNERS, (None, "OH", "local")),
        ({"scope": "national"}, OWNERS, (None, None, "national")),
        ({"city": "Springfield"}, OWNERS, ("Tulsa", "OK", "local")),
        ({}, LOCAL_NEWS, (None, None, None)),
    ],
)
def test_a_place_comes_whole_from_one_source(listed, other, place):
    listing = merged(says(SITE_LIST, **listed), says(other, city="Tulsa", state="OK", scope="local"))
    assert (listing.city, listing.state, listing.scope) == place


def test_a_source_counts_by_its_last_word():
    entries = [says(SITE_LIST, name="Old"), says(SITE_LIST, name="New"), says(NIEMAN), says(NIEMAN, listed=False)]
    assert merge_roster(entries).listed_by == {DOMAIN: [SITE_LIST]}
    assert last_listed(entries, SITE_LIST) == {DOMAIN: Listing(DOMAIN, DOMAIN, "New")}
    assert last_listed(entries, NIEMAN) == {}


def test_a_site_outside_the_us_stays_off_whoever_else_lists_it():
    found = merge_roster([says(SITE_LIST, in_us=False), says(NIEMAN)])
    assert (found.listings, found.foreign) == ({}, {DOMAIN})


def test_a_removal_holds_until_the_operator_adds_it_again():
    entries = [says(OPERATOR, listed=False), says(SITE_LIST)]
    assert merge_roster(entries).listings == {}
    assert merge_roster([*entries, says(OPERATOR)]).listed_by == {DOMAIN: [OPERATOR, SITE_LIST]}


def test_an_outlet_that_leaves_keeps_its_history(tmp_path):
    logged = Logged(tmp_path / "store", [DOMAIN, "never-checked.example"]).probes(OPEN, BLOCKED)
    roster.set_list(logged.store, SITE_LIST, [Listing("courier.example", "courier.example")])
    tables = logged.tables
    assert [(outlet.name, outlet.robots_status) for outlet in tables.outlets] == [("courier.example", "unchecked")]
    assert [(outlet.domain, outlet.blackout) for outlet in tables.former_outlets] == [(DOMAIN, True)]
    assert [change.kind for change in tables.changes] == ["blackout_began"]
