"""Turns the JSON of ./run into the report, the published figures and the sweep. See docs/report.md."""
