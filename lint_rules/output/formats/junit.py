"""JUnit XML: a suite for each file, and a failed test for each finding."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lint_rules.finding import Finding
from lint_rules.output.formats import full, places
from lint_rules.output.formats.terminal import Style, printable


def render(findings: Sequence[Finding]) -> str:
    by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        by_file.setdefault(printable(places.portable(finding.span.path)), []).append(finding)

    root = Element("testsuites", _totals("lintwrap", len(findings)))
    for file, failures in by_file.items():
        suite = SubElement(root, "testsuite", _totals(file, len(failures)))
        suite.extend([_case(file, finding) for finding in failures])
    if not findings:  # some readers take a report without tests for a broken one
        suite = SubElement(root, "testsuite", _totals("lintwrap", 0))
        SubElement(suite, "testcase", name="no findings", classname="lintwrap")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _totals(name: str, failures: int) -> dict[str, str]:
    return {"name": name, "tests": str(failures or 1), "failures": str(failures), "errors": "0"}


def _case(file: str, finding: Finding) -> Element:
    # Readers merge tests of the same name, so the name has the position.
    name = f"{finding.code} {finding.name} at {places.position(finding.span)}"
    line = str(places.in_file(finding.span).row)
    case = Element("testcase", name=name, classname=file, file=file, line=line)
    failure = SubElement(case, "failure", type=finding.code, message=printable(finding.message))
    failure.text = full.render([finding], Style()).rstrip()
    return case
