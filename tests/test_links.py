"""Each link of the manual leads to a file, and to a heading that it has."""

import re
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
PAGES = [
    page for pattern in ("*.md", "examples/*.md", "docs/**/*.md") for page in CHECKOUT.glob(pattern)
]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_no_link_is_broken(page):
    text = re.sub(r"`.*?`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^#)]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
