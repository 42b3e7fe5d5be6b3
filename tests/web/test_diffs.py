from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from pipeline.web.lines import difference

files = st.lists(st.sampled_from(["a", "b", "c", "<b>"]), min_size=1, max_size=12)


def marked(old, new):
    """The numbers and texts of the removed lines, and of the added ones."""
    shown = difference("\n".join(old).encode(), "\n".join(new).encode())
    page = BeautifulSoup(shown.whole or shown.excerpt, "html.parser")
    return [
        {int(line.i.text.split()[0]): line.contents[1].removesuffix("\n") for line in page.select(f"mark.{role}")}
        for role in ("gone", "new")
    ]


@given(files, files)
def test_what_is_not_marked_is_in_both_files(old, new):
    gone, added = marked(old, new)
    assert all(old[number - 1] == text for number, text in gone.items())
    assert all(new[number - 1] == text for number, text in added.items())
    kept = [line for number, line in enumerate(old, 1) if number not in gone]
    assert kept == [line for number, line in enumerate(new, 1) if number not in added]


def test_a_new_group_is_marked_with_its_own_rule():
    def group(name):
        return [f"User-agent: {name}", "Disallow: /", ""]

    rest = [line for name in "bcd" for line in group(name)]
    _, added = marked(["# old", *group("a"), *rest], ["# new", *group("a"), *group("archive.org_bot"), *rest])
    assert list(added.values()) == ["# new", "User-agent: archive.org_bot", "Disallow: /", ""]
