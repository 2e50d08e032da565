"""Scores lintwrap on commits with which maintainers fixed a bug of its kinds.

The whole repository is checked with its own settings, before each fix and after it. A bug is found
when a finding has its place or one of its steps in the row's `where`, and the fix makes that
finding go away. Where a fix only works around the bug, `stays` names the code that counts all the
same. Rows that are not `decidable` from source are run too, and counted apart.

--repos is a folder with a git clone of each repository, as OWNER+NAME or OWNER+NAME/repo. A bare
one will do, and nothing in it is run. CONTRIBUTING.md says how rows are mined and what they hold.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from benchmarks.commands import findings_of, parser_for

Row = dict[str, Any]
Finding = dict[str, Any]
READ = (".py", "pyproject.toml", "setup.cfg")


class Tree:
    """A folder that holds the Python files of one commit at a time."""

    def __init__(self, clone: Path, root: Path) -> None:
        self.clone, self.root = clone, root
        self.blobs: dict[str, str] = {}
        (root / ".git").mkdir()  # which marks a project's root

    def git(self, *words: str, given: str = "") -> bytes:
        command = ["git", "-C", str(self.clone), *words]
        return subprocess.run(command, input=given.encode(), capture_output=True, check=True).stdout

    def move_to(self, commit: str) -> None:
        """Writes only what differs, so that lintwrap's cache serves for the rest."""
        listing = self.git("ls-tree", "-rz", commit).decode(errors="replace")
        entries = (line.split("\t", 1) for line in listing.split("\0") if line)
        blobs = {
            name: head.split()[2]
            for head, name in entries
            if head.startswith("100") and name.endswith(READ) and ".." not in Path(name).parts
        }
        for name in self.blobs.keys() - blobs.keys():
            (self.root / name).unlink(missing_ok=True)
        changed = [name for name in blobs if self.blobs.get(name) != blobs[name]]
        stream = self.git("cat-file", "--batch", given="".join(f"{blobs[n]}\n" for n in changed))
        end = 0
        for name in changed:
            start = stream.index(b"\n", end) + 1
            head, end = stream[end:start].split(), start
            if head[1] == b"blob":  # and not missing from a partial clone
                end += int(head[2]) + 1
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name).write_bytes(stream[start : end - 1])
        self.blobs = blobs

    def findings(self, commit: str, *flags: str) -> list[Finding]:
        self.move_to(commit)
        return [finding for finding in findings_of(self.root, *flags) if finding["code"] != "LW001"]


def ranges(row: Row) -> Iterator[tuple[str, range]]:
    for place in row["where"]:
        path, _, lines = place.rpartition(":")
        first, _, last = lines.partition("-")
        yield path, range(int(first), int(last or first) + 1)


def touches(finding: Finding, row: Row) -> bool:
    places = (place for place in (finding, *finding["steps"]) if place["location"])
    return any(
        place["filename"] == path and place["location"]["row"] in lines
        for place in places
        for path, lines in ranges(row)
    )


def cured(tree: Tree, row: Row, *flags: str) -> list[Finding]:
    key = itemgetter("filename", "code", "message")
    before = tree.findings(f"{row['fix']}^", *flags)
    if not (nearby := [finding for finding in before if touches(finding, row)]):
        return []
    gone = Counter(map(key, before)) - Counter(map(key, tree.findings(row["fix"], *flags)))
    return [one for one in nearby if key(one) in gone or one["code"] == row.get("stays")]


def verify(tree: Tree, row: Row) -> None:
    for path, lines in ranges(row):
        length = len(tree.git("show", f"{row['fix']}^:{path}").splitlines())
        if not 1 <= lines.start < lines.stop <= length + 1:
            raise SystemExit(f"{row['repo']} {row['fix']}: {path} has {length} lines")


def with_trees(rows: list[Row], repos: Path) -> Iterator[tuple[Tree, Row]]:
    homes = {row["repo"]: repos / row["repo"].replace("/", "+") for row in rows}
    if absent := [repo for repo, home in homes.items() if not home.is_dir()]:
        clones = (f"git clone --bare https://github.com/{repo} {homes[repo]}" for repo in absent)
        raise SystemExit("\n".join(["some clones are missing:", *clones]))
    for repo, group in groupby(sorted(rows, key=itemgetter("repo", "date")), itemgetter("repo")):
        nested = homes[repo] / "repo"
        with tempfile.TemporaryDirectory() as scratch:
            tree = Tree(nested if nested.is_dir() else homes[repo], Path(scratch))
            yield from ((tree, row) for row in group)


def shares(results: list[tuple[Row, str]], key: str) -> Iterator[str]:
    """Of the decidable bugs, for each value of a field."""
    decidable = [(row.get(key), result) for row, result in results if row["decidable"]]
    found = Counter(value for value, result in decidable if result != "missed")
    for value, total in sorted(Counter(value for value, _ in decidable if value).items()):
        yield f"{key} {value}: {found[value]}/{total}"


def main() -> int:
    parser = parser_for(__doc__)
    default = Path(__file__).with_name("history.jsonl")
    parser.add_argument("manifest", nargs="?", type=Path, default=default)
    parser.add_argument("--repos", type=Path, required=True)
    parser.add_argument("--only", default="", help="rows whose repo, fix or kind holds this text")
    parser.add_argument("--round", type=int, help="rows that were mined in this round")
    parser.add_argument("--strict", action="store_true", help="check with the strict rules too")
    parser.add_argument("--verify", action="store_true", help="only check that each `where` exists")
    options = parser.parse_args()
    rows = [
        row
        for row in map(json.loads, options.manifest.read_text(encoding="utf-8").splitlines())
        if options.only in f"{row['repo']} {row['fix']} {row['kind']}"
        and options.round in (None, row.get("round"))
    ]
    if options.verify:
        for tree, row in with_trees(rows, options.repos):
            verify(tree, row)
        print(f"{len(rows)} rows verified")
        return 0

    results = []
    for tree, row in with_trees(rows, options.repos):
        found = cured(tree, row, *["--strict"] * options.strict)
        result = min((finding["severity"] for finding in found), default="missed")
        results.append((row, result))
        codes = ",".join(sorted({finding["code"] for finding in found})) or "-"
        told = itemgetter("kind", "use", "decidable", "repo", "fix")(row)
        print(result, codes, *told, sep="\t", flush=True)
    recorded = [(row, row["first_run"]) for row in rows if "first_run" in row]
    print("", *shares(results, "kind"), *shares(results, "round"), sep="\n")
    print(*(f"first run of {share}" for share in shares(recorded, "round")), sep="\n")
    for is_decidable, title in (True, "decidable bugs"), (False, "others"):
        tally = Counter(result for row, result in results if row["decidable"] == is_decidable)
        hits = tally.total() - tally["missed"]
        print(f"{title}: {hits}/{tally.total()} found, {tally['error']} as errors")
    return 0


if __name__ == "__main__":
    sys.exit(main())
