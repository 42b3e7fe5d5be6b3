"""The names and paths that a verdict asks about."""

CRAWLER = "archive.org_bot"
OLD_NAME = "ia_archiver"
ARCHIVE_AGENTS = (CRAWLER, OLD_NAME)
SHORT_NAME = "archive.org"  # the crawler obeys a group whose name is any part of its own

NIEMAN_AGENTS = (
    "archive-it",
    CRAWLER,
    "heritrix",
    "ia_archiver-web.archive.org",
    "my-heritrix-crawler",
    "special_archiver",
)
ALL_AGENTS = tuple(dict.fromkeys(ARCHIVE_AGENTS + NIEMAN_AGENTS))

# A named group that disallows any of these keeps the Archive from the outlet's stories.
STORY_PATHS = (
    "/2026/01/15/city-council-vote/",
    "/news/2026/01/city-council-vote.html",
    "/news/local/article123456789.html",
    "/story/news/local/2026/01/15/city-council-vote/123/",
    "/article/city-council-vote-123.php",
    "/articles/city-council-vote",
    "/stories/city-council-vote,123",
)
