import gzip
import json

import pytest

from pipeline import BUNDLED
from pipeline.derive.roster import merge_roster
from pipeline.model import counties, states
from pipeline.model.errors import InputError
from pipeline.model.profiles import LOCAL_NEWS_TAG, MODEL_LABELLED, SITE_LIST_TAG, Profile
from pipeline.model.records import RosterEntry
from pipeline.roster import bundled, places
from pipeline.roster.places import Place, Places
from pipeline.roster.sources import bundled_lists


@pytest.fixture(scope="module")
def roster():
    lists = bundled_lists(["site_list", "owners"])
    entries = [RosterEntry.of(profile, source, None) for source in lists for profile in lists[source]]
    return merge_roster(entries, places.load()).profiles


def place_of(profile):
    return (profile.state, profile.county, profile.scope, profile.place_source)


@pytest.mark.parametrize(
    ("domain", "place"),
    [
        ("freep.com", ("MI", "Wayne County", "local", SITE_LIST_TAG)),
        ("detroitnews.com", ("MI", "Wayne County", "local", LOCAL_NEWS_TAG)),
        ("washingtonpost.com", ("DC", None, "national", LOCAL_NEWS_TAG)),
        ("newyorker.com", ("NY", None, "national", MODEL_LABELLED)),
        ("denverpost.com", ("CO", "Denver County", "local", MODEL_LABELLED)),
        ("bizjournals.com", (None, None, None, None)),
    ],
)
def test_the_bundled_roster_is_placed(roster, domain, place):
    assert place_of(roster[domain]) == place


def test_a_place_from_the_owners_table_is_model_labelled(roster):
    only_there = {row["domain"] for row in bundled.read_rows(BUNDLED / "owners.csv")} - {
        p.domain for p in bundled.load()
    }
    assert {roster[domain].place_source for domain in only_there} == {MODEL_LABELLED}


def test_the_bundled_files_hold_only_real_places(roster):
    known = places.load()
    assert len(known.corrections) == len(bundled.read_rows(BUNDLED / "corrections.csv"))
    for domain, place in [*known.facts.items(), *known.corrections.items()]:
        assert not domain.endswith(".example")  # or it could reach the demo
        assert place.state in (None, *states.NAMES)
        assert place.county_fips is None or place.county_fips in counties.names()
    for domain, correction in known.corrections.items():
        assert correction.place_source
        assert (
            correction.county_fips is None
            or domain not in roster
            or roster[domain].county_fips == correction.county_fips
        )


@pytest.mark.parametrize(
    ("listed", "place"),
    [
        ({}, ("MI", "Wayne County", "local", LOCAL_NEWS_TAG)),
        ({"state": "OH", "scope": "local"}, ("OH", None, "local", SITE_LIST_TAG)),
        ({"scope": "national"}, ("MI", None, "national", LOCAL_NEWS_TAG)),
        (
            {"state": "OH", "scope": "local", "county_fips": "39999", "county": "Invented County"},
            ("OH", "Invented County", "local", SITE_LIST_TAG),
        ),
    ],
)
def test_bundled_facts_only_fill_gaps(listed, place):
    entry = RosterEntry.of(Profile("a.example", "a.example", **listed), "site_list", None)
    profile = merge_roster([entry], Places({"a.example": Place("MI", "26163", "radio")})).profiles["a.example"]
    assert (place_of(profile), profile.medium) == (place, "radio")


def test_rebuilding_takes_what_over_half_of_the_rows_say(cli, tmp_path):
    rows = [
        ("zero", 1001, "tv"),
        ("most", "01001", "tv"),
        ("most", "01001", "radio"),
        ("most", "01003", "newspaper"),
        ("tie", "01001", "tv"),
        ("tie", "01003", "tv"),
        ("elsewhere", "26163", "tv"),
        ("none", None, "blog"),
    ]
    listed = [{"website": f"{name}.example", "fips": fips, "media-class": medium} for name, fips, medium in rows]
    (tmp_path / "list.gz").write_bytes(gzip.compress(json.dumps({"AL": {"tv": listed}}).encode()))
    assert cli("roster", "places", str(tmp_path / "list.gz"), "--folder", str(tmp_path)).returncode == 0
    assert (tmp_path / "places.csv").read_text().split()[1:] == [
        "elsewhere.example,AL,,tv",
        "most.example,AL,01001,",
        "none.example,AL,,",
        "tie.example,AL,,tv",
        "zero.example,AL,01001,tv",
    ]


@pytest.mark.parametrize(
    ("text", "state", "fips"),
    [
        ("1001", None, "01001"),
        ("1001.0", None, "01001"),
        ("wayne", "MI", "26163"),
        ("Wayne Co.", "OH", "39169"),
        ("Wayne County, Michigan", None, "26163"),
        ("Orleans Parish", "LA", "22071"),
        ("Juneau", "AK", "02110"),
        ("Dona Ana", "NM", "35013"),
        ("De Kalb", "GA", "13089"),
        ("Saint Louis County", "MO", "29189"),
        ("City of St. Louis", "MO", "29510"),
        ("Prince George’s", "MD", "24033"),
    ],
)
def test_a_county_as_people_write_it(text, state, fips):
    assert counties.fips_code(text, state) == fips


def test_a_city_and_a_county_of_one_name_are_not_guessed_between():
    with pytest.raises(InputError, match="could be Baltimore County or Baltimore city"):
        counties.fips_code("Baltimore", "MD")
