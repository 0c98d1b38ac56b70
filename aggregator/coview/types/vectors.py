"""Arrays that pydantic can save and load, for what a stage carries from tick to tick."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

Vector = Annotated[
    NDArray[Any],
    PlainValidator(lambda data: np.frombuffer(data, "<f8").astype(float)),
    PlainSerializer(lambda vector: vector.astype("<f8").tobytes()),
]
