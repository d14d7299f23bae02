"""The source of the functions that an exported module calls. A module gets only those that it needs."""

from ptree.spec.ties import TOLERANCE

MISSING = '''
def _is_missing(value):
    """None, NaN, and the missing values of pandas and NumPy."""
    return value is None or type(value).__name__ == "NAType" or value != value
'''

NUMBER = '''
def _number(value, *markers):
    """A missing number becomes NaN, which fails every comparison."""
    if _is_missing(value):
        return math.nan
    number = float(value)
    if math.isinf(number):
        raise ValueError(f"a number must be finite, not {value!r}")
    return math.nan if number in markers else number
'''

CATEGORY = '''
def _category(value, known):
    """A value that training never saw counts as missing, and becomes None."""
    return value if value in known else None
'''

SECONDS = '''
def _seconds(value):
    """A date or a time as seconds since 1970. One that has no time zone is taken to be in UTC."""
    if _is_missing(value):
        return math.nan
    if isinstance(value, int | float):
        return _number(value)
    text = str(value)
    moment = datetime.datetime.fromisoformat("1970-01-01T" + text if text[2:3] == ":" else text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=datetime.timezone.utc)).timestamp()
'''

DIVIDED = '''
def _divided(row, start):
    """The answers of the leaves that a divided row reaches from a split, added up by the row's share at each."""
    terms, pending = [], [(start, 1.0)]
    while pending:
        node, share = pending.pop()
        if node in _LEAVES:
            terms.append([share * number for number in _LEAVES[node]])
            continue
        taken = [(child, share) for takes, child, _ in _SPLITS[node] if takes(row)]
        divided = [(child, share * part) for _, child, part in _SPLITS[node] if part]
        if not taken and not divided:
            raise ValueError("a value is missing or unseen, and the tree has no counts to divide the row by")
        pending += taken or divided
    return tuple(math.fsum(column) for column in zip(*terms))
'''

MOST_LIKELY = f'''
def _labelled(probabilities):
    """The first class whose probability is tied with the largest, and the probabilities."""
    largest = max(probabilities)
    tied = [label for label, each in zip(CLASSES, probabilities) if each >= largest * (1 - {TOLERANCE})]
    return tied[0], probabilities
'''

CHEAPEST = f'''
def _labelled(probabilities):
    """The first class whose expected cost is tied with the least, and the probabilities."""
    expected = [math.fsum(each * cost for each, cost in zip(probabilities, costs)) for costs in zip(*_COSTS)]
    least = min(expected)
    tied = [label for label, cost in zip(CLASSES, expected) if least >= cost * (1 - {TOLERANCE})]
    return tied[0], probabilities
'''

EXP = """
def _exp(power):
    try:
        return math.exp(power)
    except OverflowError:
        return math.inf
"""

SOFTMAX = """
def _softmax(margins):
    largest = max(margins)
    powers = [math.exp(margin - largest) for margin in margins]
    total = math.fsum(powers)
    return tuple(power / total for power in powers)
"""

FIRST_LARGEST = """
def _first_largest(scores):
    return CLASSES[scores.index(max(scores))]
"""

FOREST_OF_CLASSES = '''
def _scores(row):
    """The mean of the trees' probabilities."""
    totals = [0.0] * len(CLASSES)
    for tree in _TREES:
        totals = [total + each for total, each in zip(totals, tree(row)[1])]
    return tuple(total / len(_TREES) for total in totals)
'''

FOREST_OF_NUMBERS = '''
def _scores(row):
    """The mean of the trees' numbers."""
    total = 0.0
    for tree in _TREES:
        total += tree(row)
    return (total / len(_TREES),)
'''

BOOSTER = '''
def _scores(row):
    """The margin of each output: its starting value, plus the numbers of its trees."""
    margins = list(_START)
    for tree, output in zip(_TREES, _OUTPUTS):
        margins[output] += tree(row)
    return margins
'''
