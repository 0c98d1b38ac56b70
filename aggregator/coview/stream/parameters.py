"""Between the model's parameters and their stored form, which is tied to fingerprints."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from coview.examples import Tuning, ViewTuning
from coview.model.kernels import Kernel, PyramidMatch, Rbf
from coview.model.samples import Labelled, Points
from coview.model.tuning import Parameters, tune, usual_width
from coview.stream.hint_rules import Known
from coview_shared.messages import ViewInfo


def usual_kernel(view: ViewInfo, known: list[Known]) -> Kernel:
    if view.layout.kernel == "pyramid":
        return PyramidMatch()
    width = 4 * view.layout.alike
    if len(known) > 1:
        width = usual_width(np.array([example.point for example in known]), 2 * view.layout.alike)
    return Rbf(width, tuple(block.length for block in view.layout.blocks))


def applied(usual: Parameters, tuning: Tuning | None, views: Mapping[str, ViewInfo]) -> Parameters:
    if not tuning:
        return usual
    kernels, noise = dict(usual.kernels), dict(usual.noise)
    for name, view in views.items():
        if (tuned := tuning.views.get(name)) and tuned.fingerprint == view.fingerprint:
            noise[name] = tuned.noise
            if isinstance(kernel := kernels[name], Rbf) and len(tuned.emphasis) in (
                0,
                len(kernel.blocks),
            ):
                kernels[name] = replace(kernel, width=tuned.width, emphasis=tuned.emphasis)
    return Parameters(kernels, noise, tuning.sharpness)


def tuned_for(
    usual: Parameters, examples: list[Labelled], window: list[Points], views: Mapping[str, ViewInfo]
) -> Tuning:
    best = tune(usual, examples, window)
    tuned = {
        name: ViewTuning(
            fingerprint=views[name].fingerprint,
            width=kernel.width if isinstance(kernel, Rbf) else 1,
            emphasis=kernel.emphasis if isinstance(kernel, Rbf) else (),
            noise=best.noise[name],
        )
        for name, kernel in best.kernels.items()
    }
    return Tuning(views=tuned, sharpness=best.sharpness)
