"""Arrays that pydantic can save and load, for what a stage carries from tick to tick."""

from typing import Annotated

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from coview.hbct.arrays import Array

Vector = Annotated[
    Array,
    PlainValidator(lambda data: np.frombuffer(data, "<f8").astype(float)),
    PlainSerializer(lambda vector: vector.astype("<f8").tobytes()),
]
