from dataclasses import replace

import pytest

from pipeline import BUNDLED
from pipeline.model.errors import StoreError
from pipeline.model.profiles import SITE_LIST_TAG, Profile
from pipeline.roster import bundled, site_list
from tests.recorded import DATA

REAL_LIST = DATA / "news-homepages/sites.csv"


@pytest.mark.parametrize(
    "profile",
    [
        Profile("a.example", "www.a.example"),
        Profile("a.example", "a.example", in_us=False),
        Profile("a.example", "a.example", name='El "Cañón", Inc.', other_names=["A|B", "C, D"], handle="a"),
        Profile("a.example", "a.example", city="Dayton", state="OH", scope="local"),
        Profile("a.example", "a.example", owner="McClatchy", owner_source=SITE_LIST_TAG),
    ],
)
def test_what_is_written_is_read_back(profile, tmp_path):
    bundled.write([profile], tmp_path / "new")
    assert bundled.load(tmp_path / "new") == [profile]


def test_a_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="cannot write"):
        bundled.write([], tmp_path / "file")


def test_the_bundled_files_are_as_our_code_writes_them(tmp_path):
    profiles = bundled.load()
    assert sum(profile.in_us for profile in profiles) == 885
    bundled.write(profiles, tmp_path)
    for name in ("roster.csv", "non_us.csv"):
        assert (tmp_path / name).read_text("utf-8") == (BUNDLED / name).read_text("utf-8")


@pytest.mark.skipif(not REAL_LIST.exists(), reason="needs a copy of the real site list")
def test_the_bundle_equals_the_list_it_was_built_from():
    parsed = site_list.parse(REAL_LIST.read_bytes())
    assert bundled.load() == [one if one.in_us else replace(one, host=one.domain) for one in parsed]
