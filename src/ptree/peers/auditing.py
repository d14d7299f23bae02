"""`audit`: were a fitted model's trees grown as its library and its parameters say?"""

from importlib import import_module

from attrs import evolve

from ptree.data.dataset import Dataset, require_dataset
from ptree.peers.loading import library_of
from ptree.peers.report import ModelAudit
from ptree.peers.sklearn.loading import family_of

WRONG_PARAMETER = "a parameter that you passed is not the one that the model was trained with"


def audit(model: object, data: Dataset[object], /, **params: object) -> ModelAudit:
    """Check every tree of a fitted scikit-learn, XGBoost or LightGBM model, on the table that it was fitted on.

    The parameters are read from the model. `params` supplies those that a saved model has lost, under the library's own
    names. The result has `ok` and `outcome`, and `str` gives a report.

    >>> import ptree
    >>> from xgboost import XGBRegressor
    >>> X, y = [[1], [2], [3]], [0, 0, 6]
    >>> model = XGBRegressor(n_estimators=2).fit(X, y)
    >>> audit(model, ptree.dataset(X, y, regression=True))
    <ModelAudit: PASS: XGBRegressor, 2 trees, 6 nodes>
    >>> audit(model, ptree.dataset(X, [0, 1, 6], regression=True)).outcome
    'fail'
    """
    module = _module_for(model)
    require_dataset(data)
    result: ModelAudit = import_module(f"ptree.peers.{module}").audit_model(model, data, params)
    return evolve(result, causes=(WRONG_PARAMETER, *result.causes)) if params else result


def _module_for(model: object) -> str:
    if (library := library_of(model)) != "sklearn":
        return f"{library}.auditing"
    return "sklearn.histogram_audit" if family_of(model) == "HistGradientBoosting" else "sklearn.forest_audit"
