"""Prints the tables of docs/performance.md: python -m tests.benchmarks.speed [PART...]"""

import argparse
import os
from importlib import import_module

PARTS = (
    "solver",
    "node",
    "decoding",
    "dozing",
    "neural",
    "wire",
    "replay",
    "zones",
    "cores",
    "failover",
    "field",
    "growth",
    "console",
    "peer",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    print("| What | Coview | Beside | Ratio |\n|---|---|---|---|")
    for part in parser.parse_args().parts:
        for row in import_module(f"{__package__}.{part}").rows():
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
