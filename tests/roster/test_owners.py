import pytest

from pipeline.model.addresses import domain_of, outlet_host
from pipeline.model.profiles import MODEL_LABELLED, SITE_LIST_TAG
from pipeline.model.states import NAMES
from pipeline.roster import bundled, owners

NIEMAN_LAB = "Nieman Lab, 20 May 2026"
ROWS = owners.load()
BY_DOMAIN = {row.domain: row for row in ROWS}


def test_every_row_is_well_formed():
    assert [row.domain for row in ROWS] == sorted(BY_DOMAIN)
    for row in ROWS:
        assert domain_of(outlet_host(row.host)) == row.domain
        assert row.name and row.state in NAMES and row.scope == "local"
        assert row.owner_source in (NIEMAN_LAB, SITE_LIST_TAG, MODEL_LABELLED)


@pytest.mark.parametrize(
    ("domain", "owner", "state", "source"),
    [
        ("freep.com", "USA Today Co.", "MI", SITE_LIST_TAG),
        ("sacbee.com", "McClatchy", "CA", SITE_LIST_TAG),
        ("denverpost.com", "MediaNews Group", "CO", NIEMAN_LAB),
        ("orlandosentinel.com", "Tribune Publishing", "FL", MODEL_LABELLED),
        ("nj.com", "Advance Local", "NJ", MODEL_LABELLED),
        ("statesman.com", "Hearst", "TX", MODEL_LABELLED),
        ("stltoday.com", "Lee Enterprises", "MO", MODEL_LABELLED),
    ],
)
def test_each_chain_is_covered(domain, owner, state, source):
    row = BY_DOMAIN[domain]
    assert (row.owner, row.state, row.owner_source) == (owner, state, source)


def test_nieman_lab_is_credited_only_for_the_papers_it_names():
    assert [row.domain for row in ROWS if row.owner_source == NIEMAN_LAB] == [
        "chicagotribune.com",
        "cleveland.com",
        "denverpost.com",
        "mercurynews.com",
        "nydailynews.com",
        "oregonlive.com",
        "pennlive.com",
    ]


def test_the_site_list_is_credited_only_for_its_own_tags():
    tags = {profile.domain: profile.owner for profile in bundled.load()}
    assert all(tags[row.domain] == row.owner for row in ROWS if row.owner_source == SITE_LIST_TAG)
