"""The figures of the last `mutmut run`. It fails if a survivor is not in equivalent.toml, or an entry there is stale.

Survivors are known by what they change, because mutmut's numbers shift whenever a function is edited.
"""

import ast
import json
import re
import sys
import tomllib
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

RESULTS = Path("mutants/src/ptree")
OUTCOMES = {1: "killed", -24: "timed out", 0: "survived", 33: "survived"}  # by exit code; 33 is "no test reaches it"
COLUMNS = ["mutants", "killed", "timed out", "survived", "no verdict"]
CONTEXT = 8


@cache
def functions(path):
    return {node.name: node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.FunctionDef)}


def tokens(function):
    text = "; ".join(line.strip() for line in ast.unparse(function).splitlines())
    return re.findall(r"\s*(?:\w+|[<>=!]=|\S)", text.replace(function.name, "", 1))


def shared(these, those):
    """How many tokens two lists start with alike."""
    return next((i for i, (a, b) in enumerate(zip(these, those, strict=False)) if a != b), min(len(these), len(those)))


def change(path, mutant):
    """A mutant in a line, such as `ties.at_least: return weight« >= → >» other * _TIED`."""
    module, _, name = mutant.removeprefix("ptree.").rpartition(".")
    stem = name.rpartition("__mutmut_")[0]
    old, new = tokens(functions(path)[f"{stem}__mutmut_orig"]), tokens(functions(path)[name])
    start = shared(old, new)
    end = shared(old[start:][::-1], new[start:][::-1])
    before = "".join(old[max(0, start - CONTEXT) : start]).rpartition(";")[2].lstrip()
    after = "".join(old[len(old) - end :][:CONTEXT]).partition(";")[0]
    was, now = ("".join(each[start : len(each) - end]).strip() for each in (old, new))
    return f"{module}.{stem[2:].replace('ǁ', '.')}: {before} «{was} → {now}»{after}"


def main():
    figures, survivors = defaultdict(Counter), []
    for results in sorted(RESULTS.rglob("*.meta")):
        for mutant, code in json.loads(results.read_bytes())["exit_code_by_key"].items():
            outcome = OUTCOMES.get(code, "no verdict")
            figures[mutant.split(".")[1]].update(["mutants", outcome])
            if outcome == "survived":
                survivors.append((change(results.with_suffix(""), mutant), mutant))
    total = figures["all"] = sum(figures.values(), Counter())
    if not total:
        return "there are no results; run `mutmut run` first"
    for row in [["", *COLUMNS], *([part, *map(counts.__getitem__, COLUMNS)] for part, counts in figures.items())]:
        print(*(f"{cell:>10}" for cell in row))

    groups = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))
    kind_of = {each: kind for kind, entries in groups.items() for entry in entries for each in entry["mutants"]}
    kinds = Counter(kind_of.get(text, "unexplained") for text, _ in survivors)
    print(f"{total['killed'] / total['mutants']:.1%} killed; survivors: {dict(kinds)}")
    problems = [f"unexplained: {text}  ({mutant})" for text, mutant in survivors if text not in kind_of]
    problems += [f"listed, but no survivor: {text}" for text in sorted(kind_of.keys() - dict(survivors))]
    problems += ["some mutants have no verdict; see `mutmut results`"] * bool(total["no verdict"])
    problems += ["under 95% are killed"] * (total["killed"] < 0.95 * total["mutants"])
    return "\n".join(problems) or 0


if __name__ == "__main__":
    sys.exit(main())
