"""Which outlets `refresh --only` means."""

from collections.abc import Collection

import pyarrow.compute as pc

from pipeline.model.addresses import typed_domain
from pipeline.model.errors import InputError
from pipeline.store.bodies import SHA256
from pipeline.store.folder import Store
from pipeline.upkeep import roster_edits
from pipeline.upkeep.publishing import derive_from


def chosen_domains(store: Store, sources: Collection[str], names: Collection[str]) -> set[str]:
    """A SHA-256 stands for every outlet known to have served that file. Nothing is written."""
    tables, _ = derive_from(store)
    known = {outlet.domain for outlet in tables.outlets} or roster_edits.bundled_domains(sources)
    chosen = set()
    for name in names:
        if SHA256.fullmatch(sha256 := name.strip().lower()):
            served = tables.versions.filter(pc.field("sha256") == sha256)["domain"].to_pylist()
            found, problem = known.intersection(served), "no outlet on the roster is known to have served that file"
        else:
            found, problem = known & {typed_domain(name)}, "not on the roster"
        if not found:
            raise InputError(f"{name.strip()}: {problem}")
        chosen |= found
    return chosen
