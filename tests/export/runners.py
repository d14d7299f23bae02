"""Running an exported model on some rows, and comparing its answers with those of `ptree.predict`."""

import numpy as np

import ptree


class Runner:
    def assert_agrees(self, model, X, probe=True):
        """On the rows of `X`, which are lists in feature order, and on the model's probes."""
        rows = [*X, *(ptree.probes(model, X) if probe else [])]
        predict = self.loaded(model, rows)
        if model.schema.regression:
            trees = getattr(model, "trees", [model])
            scale = max(abs(leaf.label) for tree in trees for leaf in ptree.leaves(tree))
            np.testing.assert_allclose(predict(False), ptree.predict(model, rows), rtol=1e-13, atol=1e-14 * scale)
        else:
            assert predict(False) == ptree.predict(model, rows)
            np.testing.assert_allclose(predict(True), ptree.predict_proba(model, rows), rtol=1e-12, atol=1e-300)


class InPython(Runner):
    name = "python"

    def loaded(self, model, rows):
        module, named = {}, [dict(zip(model.schema.names, row, strict=True)) for row in rows]
        exec(ptree.to_python(model).encode(), module)
        return lambda probabilities: list(map(module["predict_proba" if probabilities else "predict"], named))


class InSql(Runner):
    def __init__(self, database):
        self.database, self.name = database, database.dialect

    def loaded(self, model, rows):
        self.database.load(model, rows)
        return lambda probabilities: self.database.answers(model, probabilities)
