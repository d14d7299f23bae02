"""Imports point one way, the core needs three libraries, and the naive implementation shares nothing with it."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import ptree

SOURCE = Path(ptree.__file__).parent
CORE = [
    {"arrays", "errors", "limits"},
    {"tree"},
    {"data"},
    {"spec"},
    {"engine"},
    {"growing", "prediction", "pruning"},
]
"""From the bottom up. Every other package lies above these, and the command line above all."""

CHECKERS_ONLY = {"typing_extensions"}
"""Imported under TYPE_CHECKING. The install tests run without it."""

PEERS_ON_THE_ENGINE = [
    "peers/sklearn/by_depth.py",
    "peers/sklearn/clearing.py",
    "peers/sklearn/routing.py",
    "peers/sklearn/sweeping.py",
    "peers/weka/by_depth.py",
    "peers/weka/pruning.py",
    "peers/weka/scoring.py",
]
"""The peers' own rules, on whole depths or whole trees at a time."""

ON_DEMAND = SOURCE / "data" / "frames.py", SOURCE / "data" / "dates.py"
"""They load their libraries only for a caller who brings a data frame, or dates as text."""


def imports(file):
    """The full name of everything that a file imports, at any depth of its code."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names)


def package(file):
    return file.relative_to(SOURCE).parts[0].removesuffix(".py")


def layer(name):
    return next((height for height, names in enumerate(CORE) if name in names), len(CORE) + (name == "cli"))


FILES = [file for file in SOURCE.rglob("*.py") if package(file) not in ("__init__", "__main__")]
EDGES = [(file, name.split(".")[1]) for file in FILES for name in imports(file) if name.startswith("ptree.")]


def test_no_module_imports_from_a_higher_layer():
    assert set().union(*CORE) <= set(map(package, FILES))
    assert [(str(file), target) for file, target in EDGES if layer(target) > layer(package(file))] == []


def test_only_what_hands_work_to_the_engine_imports_it():
    users = {file.relative_to(SOURCE).as_posix() for file, target in EDGES if target == "engine"}
    allowed = (
        "engine/",
        "growing/building.py",
        "growing/by_depth.py",
        "pruning/",
        "prediction/batch.py",
        "analysis/",
        "oracle/contracts/shortcuts.py",
        "oracle/explaining/listing.py",
    )
    assert "growing/building.py" in users
    assert {user for user in users if not user.startswith((*allowed, *PEERS_ON_THE_ENGINE))} == set()


def test_no_two_packages_depend_on_each_other():
    graph = TopologicalSorter()
    for file, target in EDGES:
        if target != package(file):
            graph.add(package(file), target)
    order = list(graph.static_order())  # raises on a cycle
    assert order.index("tree") < order.index("growing")


def test_the_core_imports_only_attrs_numpy_and_toolz():
    core = [file for file in FILES if layer(package(file)) < len(CORE) and file not in ON_DEMAND]
    libraries = {name.split(".")[0] for file in core for name in imports(file) if name != "ptree"}
    assert libraries - sys.stdlib_module_names <= {"ptree", "attrs", "numpy", "toolz"} | CHECKERS_ONLY
    assert not any("ptree" in imports(file) for file in core)


def test_importing_ptree_loads_nothing_optional():
    code = "import sys, ptree; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "ptree.growing" in loaded
    assert not {
        "dateutil",
        "python_calamine",
        "hypothesis",
        "matplotlib",
        "narwhals",
        "pandas",
        "polars",
        "pyarrow",
        "scipy",
        "sklearn",
    } & set(loaded)


def test_the_naive_implementation_needs_only_the_standard_library():
    files = [file for file in (Path(__file__).parents[1] / "naive").glob("*.py") if not file.name.startswith("test_")]
    libraries = {name.split(".")[0] for file in files for name in imports(file) if not name.startswith(".")}
    assert "fractions" in libraries
    assert libraries <= sys.stdlib_module_names


def test_the_rarer_parts_load_on_first_use():
    code = (
        "import ptree, sys; assert 'ptree.peers' not in sys.modules; print(ptree.peers.weka.fit, ptree.testing.Report)"
    )
    assert "function fit" in subprocess.check_output([sys.executable, "-c", code], text=True)
    assert not hasattr(ptree, "pears")


def test_no_modules_of_the_oracle_or_the_peers_import_each_other():
    def module(file):
        return ".".join(("ptree", *file.relative_to(SOURCE).with_suffix("").parts))

    files = {module(file): file for file in FILES if package(file) in ("oracle", "peers") and file.stem != "__init__"}
    graph = {
        name: {each for full in imports(file) for each in (full, full.rpartition(".")[0]) if each in files}
        for name, file in files.items()
    }
    assert "ptree.oracle.contracts.contract" in graph["ptree.peers.weka.contract"]
    TopologicalSorter(graph).prepare()  # raises on a cycle
