"""How far the first pick of `coview advise` is from the best: python -m tests.benchmarks.advice

It is given a take's files and lessons, but no setting and no truth. Every choice that it tried is
then scored against the truth, at strictness 0, as the field benchmark scores it.

With --running, the pick is that of a zone which was taught live, with the task's own settings.
"""

import argparse
import logging
from statistics import mean

from coview import Client
from coview.cli.advise import consult
from coview.zone.wrong_kind import MIXED_UP, NEVER_EMPTY
from tests.benchmarks.field.live import taught_live
from tests.benchmarks.field.tasks import TASKS, media, score, spans

# With no kind given, `postures-objects` is `postures`.
NAMES = [name for name, task in TASKS.items() if name == task.folder]


def title(trial):
    return f"{trial.settings.kind} {'+'.join({v.layout.name for v in trial.views.values()})}"


def true_accuracy(name, take, trial):
    return score(TASKS[name], take, [result.to_dict() for result in trial.results])["accuracy"]


def measure(name, take, verbose):
    """The true accuracy of the first pick, of the best tried, and of the default settings."""
    trials, *_ = consult([f"{file.stem}={file}" for file in media(take)], take / "labels.csv")
    true = [true_accuracy(name, take, trial) for trial in trials]
    for trial, accuracy in zip(trials, true, strict=True) if verbose else ():
        warns = any(result.advice in (MIXED_UP, NEVER_EMPTY) for result in trial.results)
        figures = f"score {100 * trial.score:.1f}, true {accuracy:.1f}"
        print(f"{name}/{take.name} {title(trial)}: {figures}{', wrong kind' * warns}", flush=True)
    default = [trial.choice.words for trial in trials].index(["--kind", "objects"])
    return true[0], max(true), true[default]


def measure_running(name, take, verbose):
    """The same, but the last figure is for the settings that the zone was taught with."""
    task, files = TASKS[name], {file.stem: file for file in media(take)}
    changes = ["loop=true", *([f"descriptor={task.descriptor}"] if task.descriptor else [])]
    words = [f"--set={view}.{change}" for view in files for change in changes]
    with taught_live(files, spans(take / "labels.csv"), task.kind, *words) as (site, *_):
        ranking = Client(site.url).advise().ranking
    trials, *_ = consult([f"{view}={file}" for view, file in files.items()], take / "labels.csv")
    true = {title(trial): true_accuracy(name, take, trial) for trial in trials}
    titles = [f"{x.kind} {'+'.join({v.descriptor for v in x.views.values()})}" for x in ranking]
    for each, text in zip(ranking, titles, strict=True) if verbose else ():
        print(f"{name}/{take.name} {text}: score {100 * each.score:.1f}, true {true[text]:.1f}")
    present = [each.arguments for each in ranking].index([])
    return true[titles[0]], max(map(true.get, titles)), true[titles[present]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=NAMES, metavar="TASK[/TAKE,...]")
    parser.add_argument("--verbose", action="store_true", help="also print every choice")
    parser.add_argument("--running", action="store_true", help="ask a zone that is taught live")
    options = parser.parse_args()
    how = measure_running if options.running else measure
    logging.basicConfig(level=logging.ERROR)
    print(
        "| task | picked | best tried | defaults | short by | on each take |\n" + "|---" * 6 + "|"
    )
    for word in options.tasks:
        name, _, chosen = word.partition("/")
        takes = [t for t in TASKS[name].takes if not chosen or t.name in chosen.split(",")]
        rows = [how(name, take, options.verbose) for take in takes]
        picked, best, default = map(mean, zip(*rows, strict=True))
        figures = (f"{figure:.1f}" for figure in (picked, best, default, best - picked))
        each = " ".join(f"{row[1] - row[0]:.1f}" for row in rows)
        print("|", " | ".join([word, *figures, each]), "|", flush=True)


if __name__ == "__main__":
    main()
