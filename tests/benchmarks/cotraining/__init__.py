"""The experiments of Christoudias, Urtasun, Kapoor and Darrell (2009), Figures 2 to 7."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more only slow matrices this small
