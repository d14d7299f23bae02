import inspect
import re

import ptree
from ptree.estimator import TreeClassifier, TreeRegressor, _Estimator


def functions(owner):
    """The public functions of a module, and the public methods and properties of its classes."""
    for name, member in vars(owner).items():
        member = getattr(member, "fget", member)
        if not name.startswith("_") or name == "__init__":
            if inspect.isfunction(member):
                yield member
            elif inspect.isclass(member):
                yield from functions(member)


def test_no_public_signature_has_any_or_a_hole():
    public = [*functions(ptree), *functions(TreeClassifier), *functions(TreeRegressor), *functions(_Estimator)]
    assert ptree.build in public
    for function in public:
        signature = inspect.signature(function)
        # The shape of an array is NumPy's own tuple[Any, ...].
        text = re.sub(r"ndarray\[(tuple\[[\w.]*Any, \.\.\.\]|[\w.]*Any)", "", str(signature))
        assert not re.search(r"\bAny\b", text), function
        assert signature.return_annotation is not signature.empty, function
        assert {name for name, each in signature.parameters.items() if each.annotation is each.empty} <= {"self"}
