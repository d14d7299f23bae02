"""J48's options, by the names of its properties or as its command-line flags."""

from itertools import islice

from attrs import fields

from ptree.errors import PtreeError
from ptree.peers.weka.dialect import J48
from ptree.tree.schema import unknown

SWITCHES = {
    "-U": ("unpruned", True),
    "-S": ("subtree_raising", False),
    "-O": ("collapse_tree", False),
    "-J": ("use_mdl_correction", False),
    "-doNotMakeSplitPointActualValue": ("do_not_make_split_point_actual_value", True),
}
NUMBERS = {"-C": ("confidence_factor", float), "-M": ("min_num_obj", int)}
REFUSED = {
    "-B": ("binary_splits", False),
    "-R": ("reduced_error_pruning", False),
    "-N": ("num_folds", 3),
    "-Q": ("seed", 1),
    "-A": ("use_laplace", False),
    "-L": ("save_instance_data", False),
}
"""Each unsupported option, with its default. The default is the only value that is accepted."""

IGNORED = {"-batch-size": 1, "-num-decimal-places": 1, "-output-debug-info": 0, "-do-not-check-capabilities": 0}
"""Weka's general flags, which change no tree. Each comes with the number of words that follow it."""


def options(flags: str = "", **settings: float | bool) -> J48:
    """J48's dialect, for `ptree.build`, `ptree.explain` and `ptree.audit`. The settings are the fields of `J48`.

    They can also be given as Weka spells them, or as its flags:

    >>> options(min_num_obj=5, unpruned=True) == options(minNumObj=5, unpruned=True) == options("-U -M 5")
    True
    >>> options("-B")
    Traceback (most recent call last):
    ptree.errors.PtreeError: J48's binary_splits (-B) is not supported
    """
    supported = tuple(each.name for each in fields(J48))
    refused = {name: (flag, default) for flag, (name, default) in REFUSED.items()}
    names = {_letters(name): name for name in (*supported, *refused)}
    chosen: dict[str, float | bool] = {}
    for given, value in [*_parse(flags), *settings.items()]:
        if (name := names.get(_letters(given))) is None:
            raise unknown("J48 option", given, supported)
        if name in chosen:
            raise PtreeError(f"J48's {name} is given twice")
        if name in supported:
            chosen[name] = value
        elif value != refused[name][1]:
            raise _unsupported(refused[name][0])
    return J48(**chosen)  # type: ignore[arg-type]  # J48 checks each value


def _parse(flags: str) -> list[tuple[str, float | bool]]:
    if not isinstance(flags, str):
        raise PtreeError(f"J48's flags must be text, such as '-C 0.1 -M 5', not {flags!r}; give the others by name")
    settings: list[tuple[str, float | bool]] = []
    words = iter(flags.split())
    for flag in words:
        if flag in SWITCHES:
            settings.append(SWITCHES[flag])
        elif flag in NUMBERS:
            (name, kind), word = NUMBERS[flag], next(words, "")
            try:
                settings.append((name, kind(word)))
            except ValueError:
                raise PtreeError(f"{flag} needs a {'whole ' * (kind is int)}number after it, not {word!r}") from None
        elif flag in IGNORED:
            list(islice(words, IGNORED[flag]))
        else:
            raise _unsupported(flag) if flag in REFUSED else unknown("J48 flag", flag, (*SWITCHES, *NUMBERS))
    return settings


def _unsupported(flag: str) -> PtreeError:
    return PtreeError(f"J48's {REFUSED[flag][0]} ({flag}) is not supported")


def _letters(name: str) -> str:
    return name.replace("_", "").lower()
