"""Libraries and their results as one HTML file, which needs no server and no network."""

from rubric_miner.browser.writing import Page, write_page

__all__ = ["Page", "write_page"]
