"""Options for generated cases: the algorithm, and limits that are met exactly or just missed."""

from random import Random

from attrs import evolve

from ptree import peers
from ptree.conformance.cases import LIMITS, Case
from ptree.conformance.generating.offers import uneven_offers
from ptree.conformance.generating.survey import branch_weights, chosen, root_candidates, survey
from ptree.conformance.generating.tables import Draw
from ptree.conformance.needs import Offer
from ptree.conformance.wire import peer_name
from ptree.growing import ID3, Dialect, Options
from ptree.spec.options import PRESETS

PEER_OPTIONS: dict[str, dict[str, list[object]]] = {
    "j48": {"min_num_obj": [1, 1, 3], "unpruned": [True], "use_mdl_correction": [True, False]},
    "sklearn": {
        "criterion": ["entropy"],
        "max_depth": [None, 1, 2, 3],
        "min_samples_split": [2, 3, 5],
        "min_samples_leaf": [1, 2, 3],
        "ccp_alpha": [0.0, 0.0, 0.013, 0.047],
    },
    "rpart": {"split": ["information"], "minsplit": [2, 2, 5], "minbucket": [1, 1, 2], "cp": [-1, 0, 0.047]},
}


def algorithm(random: Random, offer: Offer) -> Options | Dialect:
    if isinstance(offer.algorithm, Dialect) and offer.has("limits"):
        name = peer_name(offer.algorithm)
        if offer.algorithm == peers.dialect(name):  # options that the caller set are kept
            drawn = {key: random.choice(values) for key, values in PEER_OPTIONS[name].items() if random.random() < 0.5}
            return peers.dialect(name, **drawn)
    if offer.algorithm is not None:
        return offer.algorithm
    preset = random.choice(list(PRESETS.values()))
    if not offer.has("limits") or random.random() < 0.75:
        return preset
    filtered = preset.average_gain_filter and random.random() < 0.5
    return evolve(preset, discrete=random.choice(["multiway", "one_vs_rest", "subset"]), average_gain_filter=filtered)


def at_a_limit(draw: Draw) -> Case:
    """Each limit is a figure that some node of the unlimited tree really has."""
    random = draw.random
    case = uneven_offers(draw) if draw.chance(0.35) else draw.table((4, 16), (1, 3), (2, 5), gaps=0.5, weights=0.5)
    assert isinstance(case.options, Options)
    options = drawn = case.options
    figures: dict[str, list[float]] = {name: [] for name in LIMITS}
    for step, rows in survey(case):
        if best := chosen(step.candidates):
            figures["max_depth"].append(len(step.path))
            figures["min_branch_weight"].append(sorted(branch_weights(best))[-2])
            figures["min_gain"] += [round(best.gain, 15)] * (best.gain > 1e-6)
            figures["min_split_rows"].append(rows)

    free = [name for name in LIMITS if getattr(options, name) == getattr(ID3, name) and figures[name]]
    subtle = [name for name in free if name in ("min_branch_weight", "min_gain")]
    for name in dict.fromkeys(random.choices(free + subtle, k=random.choice([1, 1, 1, 2])) if free else ()):
        figure = figures[name][0] if name == "min_gain" and draw.chance(0.5) else random.choice(figures[name])
        if name == "min_gain":
            figure += random.choice([0, 1e-8])
        elif name == "min_split_rows":
            figure = max(1, round(figure) - random.choice([0, 1]))
        elif name == "min_branch_weight":
            figure = random.choice([figure, figure * (1 + 1e-7), int(figure) + 1, 2])
        options = evolve(options, **{name: figure})  # type: ignore[arg-type]
    if "min_gain" in free and (gain := _gain_passed_over(case)) and draw.chance(0.8):
        options = evolve(drawn, min_gain=gain)
    return evolve(case, options=options)


def _gain_passed_over(case: Case) -> float | None:
    """A `min_gain` that the root's chosen split misses and another meets, which must not be tried (rule 7.6)."""
    candidates = root_candidates(case)
    if not (best := chosen(candidates)):
        return None
    highest = max(each.gain for each in candidates)
    return round((best.gain + highest) / 2, 6) if highest - best.gain > 1e-3 else None
