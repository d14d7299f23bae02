"""Rerun the benchmarks: `python -m benchmarks [SECTION ...]`. Prints the figures of docs/reference/performance.md."""

import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version

SECTIONS = (
    "build",
    "large",
    "small",
    "options",
    "peers",
    "corners",
    "predict",
    "scale",
    "hard",
    "interfaces",
    "exports",
    "audits",
    "ensembles",
)

# One thread each. These are read when the libraries load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")

if unknown := set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"unknown section {unknown.pop()!r}; choose from {', '.join(SECTIONS)}")
print(f"Python {platform.python_version()}, NumPy {version('numpy')}, scikit-learn {version('scikit-learn')}")
for section in sys.argv[1:] or SECTIONS:
    import_module(f"benchmarks.{section}").main()
