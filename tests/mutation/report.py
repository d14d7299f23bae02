"""The figures of the last `mutmut run`. It fails if too few of the mutants were noticed."""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

PASS_MARK = 0.95
OUTCOMES = {1: "killed", -24: "timed out", 0: "survived", 33: "survived"}  # by exit code; 33 is "no test reaches it"
COLUMNS = ["mutants", "killed", "timed out", "survived", "no verdict"]


def main():
    figures = defaultdict(Counter)
    for results in sorted(Path("mutants/src/ptree").rglob("*.meta")):
        for mutant, code in json.loads(results.read_bytes())["exit_code_by_key"].items():
            figures[mutant.split(".")[1]].update(["mutants", OUTCOMES.get(code, "no verdict")])
    total = figures["all"] = sum(figures.values(), Counter())
    if not total:
        return "there are no results; run `mutmut run` first"
    for row in [["", *COLUMNS], *([part, *map(counts.__getitem__, COLUMNS)] for part, counts in figures.items())]:
        print(*(f"{cell:>10}" for cell in row))
    noticed = (total["killed"] + total["timed out"]) / total["mutants"]
    print(f"{noticed:.1%} were killed or timed out")
    return f"that is under {PASS_MARK:.0%}" if noticed < PASS_MARK else 0


if __name__ == "__main__":
    sys.exit(main())
