"""What a roster source says about one outlet."""

from dataclasses import dataclass, field

from pipeline.model.terms import Scope

MAX_OUTLETS = 50_000
MAX_LIST_BYTES = 16 * 1024 * 1024

# Values of `owner_source` that the code itself tells apart.
MODEL_LABELLED = "model-labelled"
SITE_LIST_TAG = "News Homepages"


@dataclass(frozen=True, slots=True)
class Profile:
    domain: str
    host: str  # as listed, which is where robots.txt is fetched from
    name: str | None = None
    other_names: list[str] = field(default_factory=list)
    city: str | None = None
    state: str | None = None
    scope: Scope | None = None
    owner: str | None = None
    owner_source: str | None = None
    handle: str | None = None  # names the outlet's News Homepages items on archive.org
    in_us: bool = True  # False keeps a site off the roster, whichever other source lists it
