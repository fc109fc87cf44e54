"""Prints how many tests passed, failed and were skipped, from pytest's JUnit report."""

import sys
from xml.etree import ElementTree

suite = ElementTree.parse(sys.argv[1]).getroot()[0]
tests, failures, errors, skipped = (
    int(suite.attrib[name]) for name in ("tests", "failures", "errors", "skipped")
)
print(tests - failures - errors - skipped, failures + errors, skipped)
