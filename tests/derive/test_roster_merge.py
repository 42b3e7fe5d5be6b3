"""One row a domain, from what each source last said."""

import pytest

from pipeline.derive.roster import last_listed, merge_roster
from pipeline.model.profiles import Profile
from pipeline.model.records import RosterEntry
from pipeline.model.terms import RosterSource
from pipeline.upkeep import roster_edits
from tests.derive.test_dates import DOMAIN, Logged
from tests.fakeweb import BLOCKED, OPEN


def says(source, **facts):
    return RosterEntry(**{"domain": DOMAIN, "host": DOMAIN} | facts, source=source)


def merged(*entries):
    return merge_roster(entries).profiles[DOMAIN]


def test_sources_share_one_row_whatever_their_order():
    entries = [
        says(RosterSource.NIEMAN),
        says(RosterSource.LOCAL_NEWS, name="Herald Online"),
        says(
            RosterSource.SITE_LIST,
            host=f"www.{DOMAIN}",
            name="The Herald",
            other_names=["Herald East"],
            handle="herald",
        ),
    ]
    profile = merged(*entries)
    assert (profile.host, profile.name, profile.handle) == (f"www.{DOMAIN}", "The Herald", "herald")
    assert (profile.other_names, profile.owner) == (["Herald East", "Herald Online"], None)
    assert merge_roster(entries).listed_by == {
        DOMAIN: sorted([RosterSource.NIEMAN, RosterSource.LOCAL_NEWS, RosterSource.SITE_LIST])
    }
    assert merged(*reversed(entries)) == profile


@pytest.mark.parametrize(
    ("weaker", "stronger"),
    [(RosterSource.SITE_LIST, RosterSource.OWNERS), (RosterSource.OWNERS, RosterSource.OPERATOR)],
)
def test_an_owner_comes_with_its_source(weaker, stronger):
    stale = says(weaker, owner="Old Chain", owner_source="a tag")
    profile = merged(stale, says(stronger, owner="New Chain", owner_source="a filing"))
    assert (profile.owner, profile.owner_source) == ("New Chain", "a filing")
    assert merged(stale, says(stronger)).owner == "Old Chain"


@pytest.mark.parametrize(
    ("listed", "other", "place"),
    [
        ({"state": "OH", "scope": "local"}, RosterSource.OWNERS, (None, "OH", "local")),
        ({"scope": "national"}, RosterSource.OWNERS, (None, None, "national")),
        ({"city": "Springfield"}, RosterSource.OWNERS, ("Tulsa", "OK", "local")),
        ({}, RosterSource.LOCAL_NEWS, (None, None, None)),
    ],
)
def test_a_place_comes_whole_from_one_source(listed, other, place):
    profile = merged(says(RosterSource.SITE_LIST, **listed), says(other, city="Tulsa", state="OK", scope="local"))
    assert (profile.city, profile.state, profile.scope) == place


def test_a_source_counts_by_its_last_word():
    entries = [
        says(RosterSource.SITE_LIST, name="Old"),
        says(RosterSource.SITE_LIST, name="New"),
        says(RosterSource.NIEMAN),
        says(RosterSource.NIEMAN, listed=False),
    ]
    assert merge_roster(entries).listed_by == {DOMAIN: [RosterSource.SITE_LIST]}
    assert last_listed(entries, RosterSource.SITE_LIST) == {DOMAIN: Profile(DOMAIN, DOMAIN, "New")}
    assert last_listed(entries, RosterSource.NIEMAN) == {}


def test_a_site_outside_the_us_stays_off_whoever_else_lists_it():
    found = merge_roster([says(RosterSource.SITE_LIST, in_us=False), says(RosterSource.NIEMAN)])
    assert (found.profiles, found.foreign) == ({}, {DOMAIN})


def test_a_removal_holds_until_the_operator_adds_it_again():
    entries = [says(RosterSource.OPERATOR, listed=False), says(RosterSource.SITE_LIST)]
    assert merge_roster(entries).profiles == {}
    assert merge_roster([*entries, says(RosterSource.OPERATOR)]).listed_by == {
        DOMAIN: [RosterSource.OPERATOR, RosterSource.SITE_LIST]
    }


def test_an_outlet_that_leaves_keeps_its_history(tmp_path):
    logged = Logged(tmp_path / "store", [DOMAIN, "never-checked.example"]).probes(OPEN, BLOCKED)
    roster_edits.set_list(logged.store, RosterSource.SITE_LIST, [Profile("courier.example", "courier.example")])
    tables = logged.tables
    assert [(outlet.name, outlet.robots_status) for outlet in tables.outlets] == [("courier.example", "unchecked")]
    assert [(outlet.domain, outlet.blackout) for outlet in tables.former_outlets] == [(DOMAIN, True)]
    assert [change.kind for change in tables.changes] == ["blackout_began"]
