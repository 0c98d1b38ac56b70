"""What each release's examples score, then and now: python -m tests.benchmarks.released_examples

The release is taught `table`, and exports its examples. It fails if they lose more than a point.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

from tests.benchmarks.field.tasks import TASKS, score, spans
from tests.benchmarks.field.trials import print_heading, print_row, sources
from tests.release.released import RELEASES, Release
from tests.support.media import write_spans
from tests.support.processes import coview

TASK = TASKS["table"]
TEACH_AND_EXPORT = """
import json, sys
from coview.cli.main import app
folder, lessons = sys.argv[1], json.loads(sys.argv[2])
for start, end, label in lessons:
    span = f"--recording={folder}/run.mcap", f"--from={start}", f"--to={end}"
    app(["teach", label, *span, f"--home={folder}/home"], standalone_mode=False)
app(["export", f"{folder}/examples.coview", f"--home={folder}/home"], standalone_mode=False)
"""


def then_and_now(release, take):
    files, lessons = sources(TASK, take, ""), spans(take / "labels.csv")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        empty = write_spans(folder / "empty.csv", [x for x in lessons if x[2] == "empty"])
        release.coview("replay", *files, "--labels", empty, "--record", folder / "run.mcap")
        release.python(
            TEACH_AND_EXPORT, folder, json.dumps([x for x in lessons if x[2] != "empty"])
        )
        words = [*files, "--labels", empty, "--examples", folder / "examples.coview", "--json"]
        said = [run("replay", *words).stdout.splitlines() for run in (release.coview, coview)]
    return [score(TASK, take, list(map(json.loads, lines)))["accuracy"] for lines in said]


def main():
    print_heading("release", "then", "now")
    losses = []
    for commit in RELEASES:
        with tempfile.TemporaryDirectory() as scratch:
            release = Release(commit, Path(scratch))
            then, now = map(mean, zip(*(then_and_now(release, t) for t in TASK.takes), strict=True))
        print_row(commit, then, now)
        losses.append(then - now)
    sys.exit(max(losses) > 1)


if __name__ == "__main__":
    main()
