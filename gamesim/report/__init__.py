"""Plots, and the page that `--out` saves. matplotlib is loaded only when one is drawn."""

from gamesim.report.page import write_report

__all__ = ["write_report"]
