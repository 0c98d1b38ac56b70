"""Gathers the commands."""

from coview.cli import (
    advise,
    arrays,
    changes,
    compare,
    demo,
    enroll,
    evaluate,
    history,
    ignore,
    info,
    replay,
    run,
    teach,
    transfer,
)
from coview_shared.options import make_app

app = make_app("Teach cameras and microphones to recognise things from a few examples.")
for command in (
    demo.demo,
    run.up,
    run.serve,
    teach.teach,
    teach.status,
    teach.classes,
    teach.examples,
    teach.doubts,
    teach.rename,
    teach.forget,
    ignore.ignore,
    changes.changes,
    changes.undo,
    changes.redo,
    transfer.export,
    transfer.import_,
    history.history,
    transfer.recordings,
    enroll.enroll,
    enroll.revoke,
    enroll.nodes,
    replay.replay,
    compare.compare,
    advise.advise,
    evaluate.evaluate,
    arrays.arrays,
    info.info,
):
    app.command(command.__name__.rstrip("_"))(command)
