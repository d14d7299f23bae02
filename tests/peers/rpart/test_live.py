"""ptree against the real rpart. See `compare` for what must agree."""

import json
import warnings

import numpy as np
import pytest

import ptree
from ptree.peers import rpart
from tests.peers import tables
from tests.peers.rpart import recorded
from tests.peers.rpart.compare import compare_all, generated, jobs
from tests.peers.rpart.runner import Job, rscript, run

pytestmark = pytest.mark.live

SETTINGS = [
    {},
    {"split": "information", "minsplit": 2, "cp": 0, "maxsurrogate": 0},
    {"minbucket": 3, "maxdepth": 4, "cp": 0.02, "maxsurrogate": 0},
]


def in_r(script, folder):
    (folder / "script.R").write_text(
        f"library(rpart); source(commandArgs(TRUE)[1]); setwd(commandArgs(TRUE)[2])\n{script}", encoding="utf-8"
    )
    return rscript(folder / "script.R", rpart.EXPORT, folder)


def test_generated_tables(capsys):
    counts = compare_all({seed: generated(seed) for seed in range(600)})
    with capsys.disabled():
        print(f"\nrpart, generated tables: no disagreement in {dict(counts)}")


def test_public_tables(capsys):
    rng = np.random.default_rng(0)
    public = [*tables.weka_examples().items(), *tables.sklearn_examples().items(), ("penguins", tables.penguins())]
    pairs = {
        (position, name, i): jobs(tables.complete(data), options, rng)
        for position, (name, data) in enumerate(public)
        for i, options in enumerate(SETTINGS)
    }
    counts = compare_all(pairs)
    with capsys.disabled():
        print(f"\nrpart, {len(public)} public tables, {len(SETTINGS)} settings: no disagreement in {dict(counts)}")


def test_tables_of_r_by_way_of_csv_files(tmp_path, capsys):
    """As a user would: the file knows nothing of R's types, nor of its order of levels and classes."""
    script = """
    titanic <- as.data.frame(Titanic)
    tables <- list(
      Kyphosis = kyphosis, Species = iris, Survived = titanic[rep(1:32, titanic$Freq), 1:4], agegp = esoph,
      gear = transform(mtcars, am = am == 1, cyl = factor(cyl)), education = infert, tension = warpbreaks,
      Opening = solder, type = MASS::fgl, sp = MASS::crabs, low = MASS::birthwt[-10], Smoke = na.omit(MASS::survey))
    for (target in names(tables)) {
      table <- tables[[target]]
      write.csv(table, paste0(target, ".csv"), row.names = FALSE)
      for (cp in c(-1, 0.01)) {
        fit <- rpart(reformulate(".", target), table, method = "class", minbucket = 3, cp = cp, xval = 0)
        writeLines(ptree_json(fit), paste0(target, cp, ".json"))
        writeBin(c(t(predict(fit, table))), paste0(target, cp, ".bin"))
      }
      cat(target, names(which(fit$ordered)), "\\n")
    }
    """
    lines = in_r(script, tmp_path).splitlines()
    for target, *ordered in map(str.split, lines):
        data = ptree.read_csv(tmp_path / f"{target}.csv", target=target, missing=[""])
        for cp in -1, 0.01:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "a new row")
                tree = rpart.load(tmp_path / f"{target}{cp}.json", data, ordered=ordered)
            expected = np.fromfile(tmp_path / f"{target}{cp}.bin")
            np.testing.assert_allclose(ptree.predict_proba(tree, data).ravel(), expected, rtol=1e-12, err_msg=target)
            report = ptree.audit(tree, data, rpart.options(minbucket=3, cp=cp, ordered=ordered))
            assert report.ok, f"{target}: {report}"
    with capsys.disabled():
        print(f"\nrpart, {len(lines)} of R's own tables: no disagreement in {2 * len(lines)} trees")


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


def test_a_level_that_goes_by_a_surrogate_is_warned_of():
    data = ptree.dataset([["p", 1], ["p", 2], ["p", 3], ["q", 4], ["q", 5], ["r", 6]], list("aaabbb")).take(range(5))
    [fit] = run([Job(data, {"minsplit": 2}, np.array([[2.0], [5.0]]))])
    with pytest.warns(UserWarning, match="'x0' = 'r'.*maxsurrogate = 0"):
        tree = rpart.load(fit.json, data)
    assert (ptree.predict(tree, [["r", 5]]), fit.labels) == (["a"], ["b"])


def test_the_export_refuses_by_name(tmp_path):
    calls = {
        'method = "class"': "rpart(Age ~ ., kyphosis)",
        "weights": "rpart(Kyphosis ~ ., kyphosis, weights = rep(2, 81))",
        "cost": "rpart(Kyphosis ~ ., kyphosis, cost = 1:3)",
        "prior": "rpart(Kyphosis ~ ., kyphosis, parms = list(prior = c(0.5, 0.5)))",
        "loss": "rpart(Kyphosis ~ ., kyphosis, parms = list(loss = matrix(c(0, 2, 1, 0), 2)))",
        "gaps": "rpart(Kyphosis ~ ., transform(kyphosis, Age = replace(Age, 1, NA)))",
        "last bit": "rpart(y ~ x, data.frame(x = 1 + 0:1 * 2^-52, y = c('p', 'q')), minsplit = 2, cp = -1)",
    }
    script = "".join(f"cat(tryCatch(ptree_json({call}), error = conditionMessage), '\\n')\n" for call in calls.values())
    for name, line in zip(calls, in_r(script, tmp_path).splitlines(), strict=True):
        assert line.startswith("ptree_json does not support")
        assert name in line


def test_a_tree_cut_by_prune_passes(tmp_path):
    script = """
    write.csv(MASS::fgl, "glass.csv", row.names = FALSE)
    whole <- rpart(type ~ ., MASS::fgl, minsplit = 2, cp = 0, xval = 0)
    for (cp in c(0.005, 0.01, 0.05, 1)) writeLines(ptree_json(prune(whole, cp)), paste0(cp, ".json"))
    """
    in_r(script, tmp_path)
    data = ptree.read_csv(tmp_path / "glass.csv")
    for cp in 0.005, 0.01, 0.05, 1:
        assert ptree.audit(rpart.load(tmp_path / f"{cp}.json", data), data, rpart.options(minsplit=2, cp=cp)).ok


def test_the_runner_fits_gaps_which_only_the_export_refuses():
    data = tables.penguins()
    [fit] = run([Job(data)])
    assert "gaps" in fit.refusal
    assert np.mean(np.array(fit.labels) == data.labels) > 0.9


def test_the_recordings_are_what_rpart_gives():
    assert recorded.fit_all() == json.loads(recorded.FILE.read_text())
