"""ptree against the real rpart. See `compare` for what must agree."""

import json
import re
from pathlib import Path

import attrs
import numpy as np
import pytest

import ptree
from ptree.cli import main
from ptree.peers import rpart
from tests.peers import tables
from tests.peers.rpart import recorded
from tests.peers.rpart.compare import compare_all, jobs
from tests.peers.rpart.runner import Job, rscript, run
from tests.peers.rpart.tables import generated

pytestmark = pytest.mark.live

SETTINGS = [{}, {"split": "information", "minbucket": 3, "maxdepth": 4, "cp": 0.02, "maxsurrogate": 1}]


def in_r(script, folder):
    (folder / "script.R").write_text(
        f"library(rpart); source(commandArgs(TRUE)[1]); setwd(commandArgs(TRUE)[2])\n{script}", encoding="utf-8"
    )
    return rscript(folder / "script.R", rpart.EXPORT, folder)


def test_generated_tables():
    seeds = [*range(499), 860]  # on the last, an infinite improvement stalls rpart
    counts = compare_all({seed: jobs(*generated(seed)) for seed in seeds})
    print(f"rpart, generated tables: no disagreement in {dict(counts)}")


def test_public_tables():
    rng = np.random.default_rng(0)
    public = [*tables.weka_examples().items(), *tables.sklearn_examples().items(), ("penguins", tables.penguins())]
    small = [(name, data.take(rng.permutation(len(data))[:300])) for name, data in public]
    counts = compare_all({(i, name): jobs(data, SETTINGS[i % 2], rng) for i, (name, data) in enumerate(small)})
    print(f"rpart, {len(public)} public tables: no disagreement in {dict(counts)}")


def test_default_fits_of_rs_own_tables_by_way_of_files(tmp_path):
    """As a user would: a file knows nothing of R's types, nor of its order of levels and classes."""
    script = """
    titanic <- as.data.frame(Titanic)
    tables <- list(
      Kyphosis = kyphosis, Species = iris, Survived = titanic[rep(1:32, titanic$Freq), 1:4], agegp = esoph,
      mpg = transform(mtcars, am = am == 1, cyl = factor(cyl)), education = infert, breaks = warpbreaks,
      skips = solder, type = MASS::fgl, Smoke = MASS::survey, Ozone = airquality, ploidy = stagec, Price = cu.summary,
      Reliability = cu.summary, Mileage = car.test.frame, class = MASS::biopsy[-1])
    set.seed(1)
    for (target in names(tables)) {
      table <- tables[[target]]
      fit <- rpart(reformulate(".", target), table)
      writeLines(ptree_json(fit), paste0(target, ".json"))
      ptree_csv(table, paste0(target, ".csv"))
      new <- data.frame(lapply(table, function(x) replace(sample(x, 200, TRUE), runif(200) < 1:200 / 250, NA)))
      ptree_csv(cbind(new, answer = predict(fit, new, if (fit$method == "class") "class" else "vector"), row = 1:200),
                paste0(target, ".new"))
      cat(target, names(which(fit$ordered)), "\\n")
    }
    """
    lines = in_r(script, tmp_path).splitlines()
    for target, *ordered in map(str.split, lines):
        tree, table, new, out = (str(tmp_path / f"{target}.{end}") for end in ("json", "csv", "new", "out"))
        assert main(["predict", tree, new, "--keep", "answer", "-o", out]) == 0
        pairs = [line.split(",") for line in Path(out).read_text().splitlines()[1:]]
        assert len(pairs) == 200
        assert all(theirs == ours or float(theirs) == float(ours) for theirs, ours in pairs), target
        flags = [word for name in ordered for word in ("--peer-option", f"ordered={name}")]
        assert main(["audit", tree, table, "-a", "rpart", "--drop-unlabelled", *flags]) == 0, target
    print(f"rpart, {len(lines)} of R's own tables: no disagreement, with {200 * len(lines)} new rows")


def test_the_recipe_in_the_docs_keeps_every_digit(tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "reference" / "peers.md").read_text("utf-8")
    in_r_words, in_python = re.findall(r"```text\n(.*?)```", page[page.index("## rpart") :], re.DOTALL)[:2]
    (tmp_path / "export.R").write_text(rpart.EXPORT.read_text())
    monkeypatch.chdir(tmp_path)
    differences = "data.frame(a = Sepal.Length - Petal.Length, b = Sepal.Width - Petal.Width, Species)"
    in_r(f"iris <- with(iris, {differences})\n{in_r_words}", tmp_path)
    *steps, last = in_python.splitlines()
    exec("\n".join(steps), names := {"ptree": ptree, "rpart": rpart, "Path": Path})
    assert eval(last, names).ok
    assert np.diff(np.unique(names["data"].cells[0])).min() < 1e-15


def test_explain_gives_rparts_improvements(tmp_path):
    script = """
    table <- transform(stagec[3:8], weight = 1:146 %% 4 + 0.5)
    ptree_csv(table, "table.csv")
    stakes <- list(prior = c(0.2, 0.3, 0.5), loss = rbind(0:2, c(1, 0, 1), 2:0))
    for (parms in list(list(split = "information"), stakes))
      cat(rpart(ploidy ~ . - weight, table, weight, parms = parms)$splits[1:5, "improve"], "\\n")
    cat(rpart(age ~ . - weight, table, weight)$splits[1:5, "improve"], "\\n")
    """
    stakes = {"prior": [0.2, 0.3, 0.5], "loss": [[0, 1, 2], [1, 0, 1], [2, 1, 0]]}
    by_class = {"target": "ploidy", "classes": ["diploid", "tetraploid", "aneuploid"]}
    cases = [({"split": "information"}, by_class), (stakes, by_class), ({}, {"target": "age", "regression": True})]
    for (settings, roles), line in zip(cases, in_r(script, tmp_path).splitlines(), strict=True):
        data = ptree.read_csv(tmp_path / "table.csv", weights="weight", **roles)
        options = rpart.options(maxdepth=1, **settings)
        listed = ptree.explain(ptree.build(data, options), data, options).steps[0].candidates
        best = [max(each.score for each in listed if each.test.feature == name) for name in data.features]
        assert sorted(best, reverse=True) == pytest.approx([*map(float, line.split())], rel=1e-6)


def test_odd_names_and_levels_stay_text():
    odd = ['"q"', "a\\b", "好瓜", "🍉", "", " ", "NA", "1", "01", "true", "null", "%s\n\t", "<leaf>", "a,b", "é"]
    names = ["%d {x}", 'x "y" 好 🍉', "1", "a + b"]
    rng = np.random.default_rng(0)
    rows = [[*rng.choice(odd, 2).tolist(), *rng.normal(size=2)] for _ in range(200)]
    data = ptree.dataset(rows, rng.choice(["NA", '"1"\\'], 200), names=names)
    options = {"minsplit": 2, "cp": -1, "maxsurrogate": 0}
    [fit] = run([Job(data, options)])
    assert fit.json.isascii()
    tree = ptree.from_json(fit.json)
    assert tree.schema == data.schema
    assert {node.feature for node in ptree.subtrees(tree) if node.children} == set(names)
    assert ptree.predict(tree, data) == fit.labels
    assert ptree.audit(tree, data, rpart.options(**options)).ok


def test_thresholds_are_exact():
    pairs = [
        (1, 3),
        (-3, -1),
        (-1, 1),
        (0.1, 0.2),
        (1 + 2**-52, 1 + 2**-51),
        (1e300, 1.1e300),
        (0, 1e-320),
        (0, 2**-1020),
    ]
    made = []
    for a, b in pairs:
        cut = (a + b) / 2
        about = np.array([[np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf)]])
        made.append(Job(ptree.dataset([[a], [b]], ["p", "q"]), {"minsplit": 2}, about))
    for job, fit in zip(made, run(made), strict=True):
        tree = rpart.load(fit.json, job.train)
        assert tree == ptree.build(job.train, rpart.options(minsplit=2))
        assert ptree.predict(tree, job.test.T) == fit.labels == ["p", "q", "q"]


def test_rows_without_features_count_only_if_r_was_given_weights(tmp_path):
    script = """
    table <- kyphosis[c(2:4, 1)]
    table[1:9, 1:3] <- NA
    ptree_csv(cbind(row = 1:81, table), "table.csv")
    writeLines(ptree_json(rpart(Kyphosis ~ ., table)), "72.json")
    writeLines(ptree_json(rpart(Kyphosis ~ ., table, rep(1, 81))), "81.json")
    """
    in_r(script, tmp_path)
    data = ptree.read_csv(tmp_path / "table.csv", ignore=["row"])
    for rows in 72, 81:
        tree = rpart.load(tmp_path / f"{rows}.json", data)
        assert (tree.weight, ptree.audit(tree, data, rpart.options()).ok) == (rows, True)


def test_weights_of_0_load_and_predict():
    data, rng = recorded.survey(), np.random.default_rng(0)
    data = attrs.evolve(data, weights=rng.poisson(1, len(data)).astype(float))
    [fit] = run([Job(data, {"minsplit": 6})])
    assert ptree.predict(rpart.load(fit.json, data), data) == fit.labels


def test_the_export_refuses_by_name(tmp_path):
    calls = {
        'method = "poisson"': 'rpart(Number ~ ., kyphosis, method = "poisson")',
        "usesurrogate = 1": "rpart(Kyphosis ~ ., kyphosis, usesurrogate = 1)",
        "surrogatestyle = 1": "rpart(Kyphosis ~ ., kyphosis, surrogatestyle = 1)",
        "prior of 0": "rpart(Species ~ ., iris, parms = list(prior = c(0, 0.5, 0.5)))",
        "a fit of rpart": "lm(Age ~ ., kyphosis)",
        "last bit": "rpart(y ~ x, data.frame(x = 1 + 0:1 * 2^-52, y = c('p', 'q')), minsplit = 2, cp = -1)",
    }
    script = "".join(f"cat(tryCatch(ptree_json({call}), error = conditionMessage), '\\n')\n" for call in calls.values())
    for name, line in zip(calls, in_r(script, tmp_path).splitlines(), strict=True):
        assert line.startswith("ptree_json does not support")
        assert name in line


def test_a_tree_cut_by_prune_passes_at_that_cp_and_not_at_the_fits(tmp_path):
    script = """
    ptree_csv(MASS::fgl, "glass.csv")
    whole <- rpart(type ~ ., MASS::fgl, minsplit = 12, cp = 0, xval = 0)
    for (cp in head(whole$cptable[, "CP"], -1)) writeLines(ptree_json(prune(whole, cp)), sprintf("%.17g.json", cp))
    """
    in_r(script, tmp_path)
    data, files = ptree.read_csv(tmp_path / "glass.csv"), list(tmp_path.glob("*.json"))
    assert len(files) > 4
    for file in files:
        tree = rpart.load(file, data)
        assert ptree.audit(tree, data, rpart.options(minsplit=12, cp=float(file.stem))).ok
        assert not ptree.audit(tree, data, rpart.options(minsplit=12, cp=0)).ok


def test_the_recordings_are_what_rpart_gives():
    assert recorded.fit_all() == json.loads(recorded.FILE.read_text())
