"""Private. One self-contained HTML file that can leave the building: no row, no cell, no small group."""

from utility_core.report.build import make_report, workspace_report

__all__ = ["make_report", "workspace_report"]
