"""Says which views cannot use examples that they were taught with."""

from collections.abc import Mapping


def left_out(retired: Mapping[str, int]) -> str:
    """`retired` counts them by view."""
    if not retired:
        return ""
    counts = ", ".join(f"{count} of {view}" for view, count in sorted(retired.items()))
    return (
        f"Examples that were taught with other settings are left out: {counts}. "
        "If the node has not kept their lessons, change the settings back, or teach again."
    )
