"""Format 1 measured any table in a box on the Anonymise page."""

from utility_core.studies.version1.old import OldStudy, old_digest
from utility_core.workspace.requests.risk import THE_ORIGINAL, MeasureRisk


def migrate(old: OldStudy) -> None:
    page = old.page("risk")
    settings = page.get("settings", {})
    request = MeasureRisk(
        table=settings.get("table") or None, missing_matches_any=settings.get("matches_any", False)
    )
    if not (result := page.get("result")) or old.inputs.table is None:
        if settings:
            old.keep(request)
        return
    loose = result["risk"]["missing_matches_any"]
    table = next((loaded for loaded in old.inputs.releases if loaded.name == result["name"]), None)
    table = table if result["original_risk"] else None
    if page["inputs"] != old_digest(old.data_digest, old.hierarchy_version, table and table.digest, loose):
        # Nothing says whether it was the data or the roles that had changed since.
        old.keep(request)
        old.drop(MeasureRisk)
        return
    document = result["risk"] | {key: result[key] for key in ("name", "quality", "original_risk")}
    request = MeasureRisk(table=table.name if table else THE_ORIGINAL, missing_matches_any=loose)
    old.keep(request, old.restored(request, document))
