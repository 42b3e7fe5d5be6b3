from dataclasses import replace

import pytest

from pipeline import BUNDLED
from pipeline.errors import StoreError
from pipeline.listings import SITE_LIST_TAG, Listing
from pipeline.sources import bundled, site_list
from tests.recorded import DATA

REAL_LIST = DATA / "news-homepages/sites.csv"


@pytest.mark.parametrize(
    "listing",
    [
        Listing("a.example", "www.a.example"),
        Listing("a.example", "a.example", in_us=False),
        Listing("a.example", "a.example", name='El "Cañón", Inc.', other_names=["A|B", "C, D"], handle="a"),
        Listing("a.example", "a.example", city="Dayton", state="OH", scope="local"),
        Listing("a.example", "a.example", owner="McClatchy", owner_source=SITE_LIST_TAG),
    ],
)
def test_what_is_written_is_read_back(listing, tmp_path):
    bundled.write([listing], tmp_path / "new")
    assert bundled.load(tmp_path / "new") == [listing]


def test_a_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="cannot write"):
        bundled.write([], tmp_path / "file")


def test_the_bundled_files_are_as_our_code_writes_them(tmp_path):
    listings = bundled.load()
    assert sum(listing.in_us for listing in listings) == 885
    bundled.write(listings, tmp_path)
    for name in ("roster.csv", "non_us.csv"):
        assert (tmp_path / name).read_text("utf-8") == (BUNDLED / name).read_text("utf-8")


@pytest.mark.skipif(not REAL_LIST.exists(), reason="needs a copy of the real site list")
def test_the_bundle_equals_the_list_it_was_built_from():
    parsed = site_list.parse(REAL_LIST.read_bytes())
    assert bundled.load() == [one if one.in_us else replace(one, host=one.domain) for one in parsed]
