"""How each zone and view is doing, and the likely cause when one is not well."""

from coview.types.reports import ViewStatus, ZoneStatus
from coview.zone.core import Claim, Core
from coview.zone.zone import Zone
from coview_shared.messages import SECOND


def zone_status(core: Core, zone: Zone, epoch: int) -> ZoneStatus:
    """`epoch` is the core's clock less this machine's monotonic one."""
    return ZoneStatus(
        name=zone.name,
        kind=zone.settings.kind,
        rate=zone.settings.rate,
        classes=len({example.label for example in zone.examples.values() if not example.blocked}),
        examples=len(zone.examples),
        window=len(zone.knowledge.window),
        doubts=len(zone.knowledge.doubts),
        result=zone.result,
        views=[_view_status(core, zone, view, epoch) for view in sorted(zone.views)],
    )


def _view_status(core: Core, zone: Zone, name: str, epoch: int) -> ViewStatus:
    info, claim = zone.views[name], core.claims.get((zone.name, name))
    seen = zone.result.views.get(name) if zone.result else None
    status = ViewStatus(
        name=name,
        zone=zone.name,
        state=seen.state if seen else "missing",
        sense=info.sense,
        descriptor=info.layout.name,
        previews=info.previews,
        roi=info.roi,
        background=info.background,
        outdated=info.outdated,
        retired=zone.knowledge.retired(name),
    )
    if not claim:
        return status.model_copy(update={"problem": "its node has not connected since the start"})
    clock = claim.session.clock
    figures = claim.session.inflows[claim.index].figures(core.now, zone.aligner.deadline)
    if clock.ready:
        figures["clock_offset"] = (clock.to_node(core.now) - core.now + epoch) / SECOND
    status = status.model_copy(
        update=figures
        | {
            "node": claim.session.hello.node,
            "version": claim.session.hello.version,
            "last_error": claim.session.last_errors.get(name, ""),
        }
    )
    return status.model_copy(update={"problem": _problem(status, claim, info.problem, core.now)})


def _problem(status: ViewStatus, claim: Claim, reported: str, now: int) -> str:
    if (silence := (now - claim.session.heard) // SECOND) >= 4:
        return f"nothing from its node for {silence} s. Check its power, network, service and key."
    if reported:
        return reported
    if claim.rival and now - claim.rival[1] < 2 * SECOND:
        return f"node {claim.rival[0]} also sends a view of this name, and is ignored"
    if now > claim.until + 2 * SECOND:
        return (
            "its node answers, but no observations come. Check the sensor and the observation port."
        )
    if status.late > 0.2:
        return "observations come after the deadline. Lower its rate, or raise the zone's deadline."
    if status.retired:
        return f"{status.retired} examples were taught with other settings, and are left out"
    if status.background == "guess":
        return "its background is a guess. Clear the scene and run `coview teach empty`."
    return ""
