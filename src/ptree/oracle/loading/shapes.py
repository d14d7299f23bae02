"""Tutorials write a node in many shapes. This module reads each as a label, or as a feature with its answers."""

import ast
import re
import reprlib
from collections.abc import Mapping, Sized
from typing import NamedTuple

from ptree.data.values import is_number, plain
from ptree.errors import PtreeError
from ptree.tree.schema import Schema, unknown

CONVERTER = """Convert the tree with a function like this, then print the result or write it as JSON:
  def convert(node):
      if node.is_leaf:
          return node.label  # the class as the table spells it, not its code
      if node.threshold is None:
          return {node.feature: {value: convert(child) for value, child in node.children.items()}}
      # Write < and >= if a value equal to the threshold goes with the higher ones.
      return {node.feature: {f"<={node.threshold}": convert(node.left), f">{node.threshold}": convert(node.right)}}"""

_SPELLINGS = {
    "<=": ("<=", "≤", "小于等于", "不大于"),
    ">=": (">=", "≥", "大于等于", "不小于"),
    "!=": ("!=", "≠", "not in ", "not ", "不等于", "不是", "非"),
    "<": ("<", "小于"),
    ">": (">", "大于"),
    "=": ("==", "=", "in ", "等于"),
}
OPERATORS = {spelling: sign for sign, spellings in _SPELLINGS.items() for spelling in spellings}
OPERATOR = re.compile("|".join(OPERATORS))
OPPOSITE = {"<=": ">", ">": "<=", "<": ">=", ">=": "<", "=": "!=", "!=": "="}
YES, NO = {"1", "true", "t", "yes", "y", "是", "left"}, {"0", "false", "f", "no", "n", "否", "不是", "right"}

# The keys of a record, without case or punctuation. If several patterns match, the first one is used.
_FEATURE = r"(split|best)?(feature|feat|attribute|attr|column|col|variable|var|dim|axis|question|test)"
_CHILD = r"(data|child)?({})(child|branch|node|tree|subtree)?"
FEATURE_KEYS = f"{_FEATURE}(name)?", f"{_FEATURE}(index|idx|id|i)|(split)?(index|idx)|spind|spliton", "name"
THRESHOLD_KEY = r"(split|best)?(threshold|thresh|thr|cutoff|cut|point)(value|point)?"
VALUE_KEY = r"(split|sp|best|feature)?val(ue)?|split"
SIDE_KEYS = {
    "left": _CHILD.format("left|low|lower|less"),
    "right": _CHILD.format("right|high|higher|upper|greater"),
    "yes": _CHILD.format("true|yes|tb"),
    "no": _CHILD.format("false|no|fb"),
}
BRANCHES_KEY = "children|child|childs|branches|subtrees?|tree|nodes|edges|values"
COUNTS_KEY = "predictions|results|(class)?counts"
OPERATOR_KEY = "operator|op|comparison"
_ABSENT = "(missing|nan?|null|none|unknown|unseen)(values?|vals?)?"
_DIRECTION = (
    "(go|goes|sent|send)?(to|is)?(left|right|yes|no|true|false|direction|dir|side|branch|child|node|type|policy)"
)
ROUTING_KEY = (
    f"(is|has|use)?({_ABSENT}({_DIRECTION})?|default{_DIRECTION}|{_DIRECTION}(on|if|for){_ABSENT}|.*asmissing)"
    "|surrogates?(splits?)?|decisiontype|cat(egory|egorical)?(threshold|boundaries|list)|(left|right)?categories"
    "|(is)?(strict|inclusive|negated?|invert(ed)?|reversed?|flip(ped)?)|coef(ficient)?s?"
)
"""Keys that say where some rows go, such as LightGBM's `default_left`. Ignoring such a key would misread the tree."""
_LABEL = r"(leaf|predicted|majority)?({})(label|name|value)?"
LABEL_KEYS = _LABEL.format("label|class|prediction|predict|result|output|answer|decision"), _LABEL.format("val|value")


class Branch(NamedTuple):
    answer: object
    child: object
    operator: str | None = None
    """Set if the node gives its comparison separately. `answer` is then the threshold or value that is compared."""


class Question(NamedTuple):
    feature: str
    operator: str | None = None
    operand: object = None


class Node(NamedTuple):
    feature: str
    branches: list[Branch]


def unreadable(reason: str) -> PtreeError:
    return PtreeError(f"{reason}\n{CONVERTER}")


def read_node(node: object, schema: Schema[object]) -> Node | object:
    """A split, or else a leaf's label.

    >>> import ptree
    >>> schema = Schema((ptree.Continuous("mass"),), ("no", "yes"))
    >>> read_node({"mass<=4": {1: "no", 0: "yes"}}, schema).branches
    [Branch(answer='4', child='no', operator='<='), Branch(answer='4', child='yes', operator='>')]
    >>> read_node({"leaf": True, "class": "no"}, schema)
    'no'
    """
    if plain(node) is not None:
        return node
    fields = _fields(node)
    if (found := _keyed_by_question(fields, schema) or _record(fields, schema)) is not None:
        return found
    brief = reprlib.Repr()
    brief.maxlevel = 1
    raise unreadable(f"{brief.repr(node)} is neither a label nor a split such as {{feature: {{answer: subtree}}}}")


def _keyed_by_question(fields: Mapping[object, object], schema: Schema[object]) -> Node | None:
    """`{"mass": {"<=4": a, ">4": b}}`, `{"mass <= 4": {True: a, False: b}}` or `{"mass <= 4": a, "mass > 4": b}`."""
    asked = [(question, below) for key, below in fields.items() if (question := read_question(key, schema))]
    if len(asked) == len(fields) > 1 and len({each.feature for each, _ in asked}) == 1:
        return Node(asked[0][0].feature, [Branch(each.operand, below, each.operator) for each, below in asked])
    if sum(isinstance(below, Mapping | list) for below in fields.values()) != 1:
        return None
    if len(asked) == 1:
        return _answered(*asked[0])
    if len(fields) == 1 and isinstance(next(iter(fields.values())), Mapping) and _record(fields, schema) is None:
        raise _no_such_feature(next(iter(fields)), schema)
    return None


def _record(fields: Mapping[object, object], schema: Schema[object]) -> Node | object | None:
    """`{"feature": 0, "threshold": 4, "left": a, "right": b}`, `{"attribute": ..., "children": {...}}` or a leaf."""
    given = _by_plain_key(fields)
    given |= _by_plain_key(_fields(given.get("question")))

    def under(*patterns: str) -> list[object]:
        return [given[key] for pattern in patterns for key in given if re.fullmatch(pattern, key)]

    sides = {side: child for side, pattern in SIDE_KEYS.items() for child in under(pattern)}
    branches = [each for each in (sides, *under(BRANCHES_KEY)) if isinstance(each, Mapping | list) and each]
    if not branches:
        named_leaf = [each for each in under("leaf") if not isinstance(each, bool)]
        labels = *under(*LABEL_KEYS), *named_leaf, *map(_commonest, under(COUNTS_KEY))
        return next((each for each in labels if plain(each) is not None), None)
    if not (names := [each for each in under(*FEATURE_KEYS) if plain(each) is not None]):
        return None
    if not (question := next(filter(None, (read_question(name, schema) for name in names)), None)):
        raise _no_such_feature(names[0], schema)
    _refuse_routing(fields)
    # In a node with a list of branches, "value" is not a threshold, but the answer that led to the node.
    if question.operand is None and (operands := under(THRESHOLD_KEY, *[VALUE_KEY] * bool(sides))):
        operator = next((OPERATORS.get(str(each)) for each in under(OPERATOR_KEY)), None)
        is_greater_left = "spind" in given and is_number(operands[0])  # as in Machine Learning in Action
        question = Question(question.feature, ">" if is_greater_left else operator, operands[0])
    return _answered(question, branches[0])


def _refuse_routing(fields: Mapping[object, object]) -> None:
    """Refuse a split with a key that can change where rows go. Other keys, such as a gain or a depth, are ignored."""
    for key, value in fields.items():
        is_comparison = isinstance(value, str) and value in OPPOSITE and not re.fullmatch(OPERATOR_KEY, _plain(key))
        if _says_something(value) and (is_comparison or re.fullmatch(ROUTING_KEY, _plain(key))):
            raise PtreeError(
                f"a split has the key {key!r}, which can change where rows go and is not understood; give a library's "
                "model to ptree.peers.audit, or write the tree in ptree's JSON"
            )


def _says_something(value: object) -> bool:
    return value is not None and not (isinstance(value, Sized) and not len(value))


def _plain(key: object) -> str:
    return re.sub(r"[\W_]", "", str(key)).lower()


def _fields(node: object) -> Mapping[object, object]:
    return node if isinstance(node, Mapping) else getattr(node, "__dict__", {})


def _by_plain_key(fields: Mapping[object, object]) -> dict[str, object]:
    return {_plain(key): value for key, value in fields.items() if value is not None}


def _commonest(counts: object) -> object:
    if isinstance(counts, Mapping) and all(map(is_number, counts.values())):
        return max(counts, key=counts.__getitem__, default=None)
    return None


def _answered(question: Question, below: object) -> Node | None:
    """A split from its question and answers. If the question has a test, the answers are yes and no, or operators."""
    feature, operator, operand = question
    if isinstance(below, list) and len(below) == 2 and operand is not None:
        below = {"left": below[0], "right": below[1]}
    if not isinstance(below, Mapping) or not below:
        return None
    words = [str(answer).strip().lower() for answer in below]
    signs = [None if operand is None else OPERATORS.get(word) for word in words]
    if operand is not None and len(words) == 2 and YES & set(words) and NO & set(words):
        if operator:
            yes, no = operator, OPPOSITE[operator]
        elif not is_number(operand):
            yes, no = "=", "!="
        elif "left" in words:
            yes, no = "<", ">"  # a value that equals the threshold may go to either side
        else:
            reason = f'the tree has no "operator", such as ">=", to say how {feature!r} is compared with {operand}'
            raise unreadable(reason)
        signs = [yes if word in YES else no for word in words]
    pairs = zip(below.items(), signs, strict=True)
    return Node(feature, [Branch(operand if sign else answer, child, sign) for (answer, child), sign in pairs])


def _no_such_feature(name: object, schema: Schema[object]) -> PtreeError:
    return unreadable(f"the tree does not fit the data: {unknown('feature', name, schema.names)}")


def read_question(key: object, schema: Schema[object]) -> Question | None:
    """A feature by name or by column number, perhaps with its test.

    >>> import ptree
    >>> read_question("Is X[0] ≥ 4?", Schema((ptree.Continuous("mass"),), ()))
    Question(feature='mass', operator='>=', operand='4')
    """
    if isinstance(key, tuple) and len(key) == 2:
        return Question(name, None, key[1]) if (name := _feature(key[0], schema)) is not None else None
    if (name := _feature(key, schema)) is not None:
        return Question(name)
    text = re.sub(r"^(is|if) |\s*=?\s*[?？:]$", "", str(key).strip(), flags=re.IGNORECASE)
    for found in OPERATOR.finditer(text):
        if (name := _feature(text[: found.start()].strip(), schema)) is not None:
            return Question(name, OPERATORS[found[0]], text[found.end() :].strip())
    return None if (name := _feature(text, schema)) is None else Question(name)


def _feature(key: object, schema: Schema[object]) -> str | None:
    if str(key) in schema.positions:
        return str(key)
    column = re.fullmatch(r"(\d{1,9})|\w+\[(\d{1,9})\]", str(key))
    return schema.names[j] if column and (j := int(column[1] or column[2])) < len(schema.names) else None


def parse_printed(text: str) -> object:
    """What Python's `print` wrote, as plain data. Nothing in it is run.

    >>> parse_printed("Node(feature=np.int64(0), left={np.str_('p'): np.True_}, values=frozenset({'q'}))")
    {'feature': 0, 'left': {'p': True}, 'values': ('q',)}
    """
    source = re.sub(r"\bdefaultdict\(<(class|function) .*?>, ", "dict(", text.strip())
    return ast.literal_eval(_Unwrap().visit(ast.parse(source, mode="eval")))


class _Unwrap(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not node.args:  # a dataclass
            return ast.Dict([ast.Constant(each.arg) for each in node.keywords], [each.value for each in node.keywords])
        is_wrapper = re.fullmatch(r"(np|numpy)\.\w+|array|frozenset|dict|OrderedDict|Counter", ast.unparse(node.func))
        return node.args[0] if is_wrapper else node

    def visit_Set(self, node: ast.Set) -> ast.AST:
        return self.generic_visit(ast.Tuple(node.elts))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return ast.Constant(node.attr == "True_") if node.attr in ("True_", "False_") else node
