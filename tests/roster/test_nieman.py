import pytest

from pipeline.model.errors import SourceError
from pipeline.model.profiles import Profile
from pipeline.roster import nieman

LEAD = "<p>Reporters checked hundreds of files this spring, starting with the one at lead.example last May.</p>"


def found(inside="", outside=""):
    page = f"<html><body><div>{LEAD}{inside}</div>{outside}</body></html>"
    domains = [profile.domain for profile in nieman.parse(page.encode())]
    domains.remove("lead.example")
    return domains


@pytest.mark.parametrize(
    ("markup", "domains"),
    [
        ("<p>B.example, A.example and b.example.</p>", ["a.example", "b.example"]),
        ("<p>(A.example/B.example) and “C.example’s”</p>", ["a.example", "b.example", "c.example"]),
        ("<p>Bugle.radio, gazette.scot, and co.uk alone</p>", ["bugle.radio", "gazette.scot"]),
        ("<p>See https://www.a.example/news/b.example.</p>", ["a.example"]),
        ("<p><b>Long</b>Na&shy;me.example</p>", ["longname.example"]),
        ("<p>It is blocked.Bugle.example.The rest are not.</p>", ["bugle.example"]),
        ("<ul><li>a.example</li><li>b.example</li></ul>c.example", ["a.example", "b.example", "c.example"]),
        ('<p><a href="https://www.a.example/robots.txt?x=1">its file</a></p>', ["a.example"]),
        ('<a href="https://web.archive.org/web/2025/https://a.example/robots.txt">then</a>', ["a.example"]),
        ("<table><tr><td>a.example</td><td>b.example</td></tr></table>", ["a.example", "b.example"]),
        ('<table><tr><td><a href="https://a.example/">The A</a></td></tr></table>', ["a.example"]),
    ],
)
def test_outlets_in_the_body(markup, domains):
    assert found(markup) == domains


@pytest.mark.parametrize(
    "markup",
    [
        "robots.txt, llms.txt, data.csv, report.zip, main.py and index.html",
        "archive.org_bot, ia_archiver-web.archive.org and heritrix/3.3.0",
        "archive.org, Archive.org, web.archive.org and archive-it.org",
        "tips@bugle.example or first.news@bugle.example",
        "They left.News of it spread.The U.S. rate, e.g. 3.5, fell...news",
        "facebook.com/bugle, reddit.com and medium.com",
        '<a href="https://a.example/">a paper</a> <a href="https://b.example/about-robots.txt">a story</a>',
        '<a href="/robots.txt">ours</a> <a href="http://localhost/robots.txt">local</a> <a href="http://[">x</a>',
        '<script>load("a.example")</script><!-- b.example --><img alt="c.example">',
    ],
)
def test_what_only_looks_like_an_outlet(markup):
    assert found(f"<p>{markup}</p>") == []


@pytest.mark.parametrize(
    "tag", ["nav", "aside", "footer", "header", "div role='complementary'", "section id='comments'"]
)
def test_page_chrome_is_ignored_however_long(tag):
    content = f"<p>{'a.example ' * 50}</p><table><tr><td>b.example</td></tr></table>"
    assert found(outside=f"<{tag}>{content}</{tag.split()[0]}>") == []


@pytest.mark.parametrize(
    "markup",
    [
        "<p>A.example blocks.</p><p><em>Correction: we listed B.example by mistake. C.example too.</em></p>",
        "<p><b>CORRECTION</b> (May 21, 2026, 9 a.m.): B.example does not block.</p><p>A.example does.</p>",
        "<p>Editor’s note — B.example does not block.</p><p>A.example does.</p>",
        "<p>A.example blocks. <i>(Clarification: B.example does not.)</i></p>",
        "<p>A.example blocks. B.example was named in an earlier version of this story.</p>",
        "<p>A.example blocks.</p><p>A previous&nbsp;version misidentified B.example and A.example.</p>",
        '<p>A.example</p><p>This story has been updated to drop <a href="//b.example/robots.txt">one</a>.</p>',
        "<p>Update: this article originally counted B.example.</p><p>A.example</p>",
        "<h3>Corrections &amp; clarifications</h3> <p>B.example does not block.</p><p>A.example does.</p>",
        "<p>A.example ran a correction: its earlier version of robots.txt was a mistake.</p>",
        "<p>Corrections officers read A.example, which has been updated.</p>",
    ],
)
def test_a_site_named_only_in_a_correction_is_not_listed(markup):
    assert found(markup) == ["a.example"]


def test_only_tables_count_outside_the_body():
    assert found(outside="<div><p>a.example</p></div><table><tr><td>b.example</td></tr></table>") == ["b.example"]


def test_the_whole_article_counts_but_not_its_comments():
    page = f"<article><div>{LEAD}</div><div><p>a.example</p></div><article><p>spam.example</p></article></article>"
    assert [profile.domain for profile in nieman.parse(page.encode())] == ["a.example", "lead.example"]


def test_a_link_gives_the_host():
    page = b'<p>A.example has <a href="https://www.a.example/robots.txt">a file</a>.</p>'
    assert nieman.parse(page) == [Profile("a.example", "www.a.example")]


@pytest.mark.parametrize(
    "body", [b"", b"a.example", b"<html></html>", b"<p>www.niemanlab.org is checking your browser</p>", b"<\xff\x00"]
)
def test_an_unusable_reply(body):
    with pytest.raises(SourceError, match="Nieman Lab"):
        nieman.parse(body)
