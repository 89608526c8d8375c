"""From a question and pages to the verbatim passages that answer it. `docs/ranking.md` describes the method."""

from citelode.evidence.model.loader import ModelLoader, shared_loader
from citelode.evidence.result import Evidence, Passage, Source
from citelode.evidence.selection import Selection, select
from citelode.evidence.terms import highlights

__all__ = ["Evidence", "ModelLoader", "Passage", "Selection", "Source", "highlights", "select", "shared_loader"]
