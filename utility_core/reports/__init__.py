"""One self-contained HTML file that can leave the building: no row, no cell, no small group."""

from utility_core.reports.build import FEWEST, make_report, workspace_report

__all__ = ["FEWEST", "make_report", "workspace_report"]
