"""The fictional outlets' robots.txt files."""

from functools import lru_cache

OPEN, GENERAL, WHOLE_SITE, OLD_NAME, STORIES, EVERYONE, SOME_PATHS = range(7)

_PATHS = (
    "/wp-admin/",
    "/search",
    "/account/",
    "/newsletters/confirm",
    "/*?print=",
    "/ads/",
    "/preview/",
    "/tag/*/page/",
)
_FOR_THE_ARCHIVE = {
    WHOLE_SITE: "User-agent: archive.org_bot\nDisallow: /\n\nUser-agent: ia_archiver\nDisallow: /\n",
    OLD_NAME: "User-agent: ia_archiver\nDisallow: /\n",
    STORIES: "User-agent: archive.org_bot\nUser-agent: ia_archiver\nDisallow: /*.html\nAllow: /about.html\n",
    SOME_PATHS: "User-agent: archive.org_bot\nDisallow: /obituaries/\nDisallow: /classifieds/\n",
}
_OTHER_NAMES = (
    "User-agent: Archive-It\nUser-agent: ia_archiver-web.archive.org\nUser-agent: Special_archiver\nDisallow: /\n"
)


@lru_cache(maxsize=4096)
def robots_txt(publisher: str, style: int, stance: int, edition: int) -> bytes:
    """`style` varies the house rules, and `edition` is an edit that leaves the verdict alone."""
    paths = {OPEN: ("",), EVERYONE: ("/",)}.get(stance, _PATHS[: 2 + style % 7])
    parts = [
        f"# {publisher} (fictional)\n",
        "User-agent: *\n" + "".join(f"Disallow: {path}\n" for path in paths),
        *(f"User-agent: ScraperBot{number}\nDisallow: /\n" for number in range(style % 5 * 4)),
        _FOR_THE_ARCHIVE.get(stance, ""),
        _OTHER_NAMES if style % 3 == 0 and stance == WHOLE_SITE else "",
        "User-agent: Heritrix\nDisallow: /\n" if style % 11 == 0 and stance != OPEN else "",
        f"Sitemap: https://feeds.example/sitemap-{edition + 1}.xml\n",
    ]
    return "\n".join(filter(None, parts)).encode()
