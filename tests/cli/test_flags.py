"""Flags that two things share, flags given again with a saved tree, and remarks on what is legal but odd."""

import pytest

import ptree

TABLE = "id,g,n,y\n1,a,5,p\n2,b,5,q\n3,c,6,p\n4,d,7,q\n"


@pytest.mark.parametrize("command", ["build", "explain"])
def test_discrete_takes_the_kind_of_split_too(run, command):
    expected = run(f"{command} t.csv --ignore id --discrete-split subset --discrete n", t_csv=TABLE)
    assert expected.code == 0
    assert "{a, c}" in expected.out
    assert run(f"{command} t.csv --ignore id --discrete subset --discrete n") == expected


def test_a_column_named_like_a_kind_of_split(run):
    result = run("build t.csv --discrete subset", t_csv="subset,y\n1,p\n2,q\n")
    assert result.code == 2
    assert "could name the column or the kind of split" in result.err
    assert run("build t.csv --discrete subset --discrete-split multiway").out.startswith("subset = 1: p")


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_the_flags_of_build_can_be_given_again(run, command):
    flags = "--target y --features n,g --ignore id --classes q,p --discrete g"
    assert run(f"build t.csv {flags} -o tree.json", t_csv=TABLE).code == 0
    assert run(f"{command} tree.json t.csv {flags}") == run(f"{command} tree.json t.csv")
    for flag, value in {"target": "n", "features": "g", "ignore": "g", "classes": "p,q", "discrete": "n"}.items():
        result = run(f"{command} tree.json t.csv --{flag} {value}")
        assert result.code == 2
        assert f"--{flag} disagrees with the tree" in result.err


def test_text_is_not_saved_as_a_picture(run, tmp_path):
    assert run("build textbook:weather -o tree.png").code == 2
    assert not (tmp_path / "tree.png").exists()


def test_codes_that_differ_in_case_are_pointed_out(run):
    result = run("build t.csv", t_csv="g,y\nAA,p\naa,q\n")
    assert result.out == "g = AA: p (1)\ng = aa: q (1)\n"
    assert "'AA' and 'aa' are two values" in result.err
    assert run("build t.csv -t y --spelling exact").err == ""


def test_a_blank_line_in_a_single_column_is_pointed_out(run):
    run("build t.csv -o tree.json", t_csv="x,y\n1,p\n2,q\n")
    assert "line 3: empty rows get no answer" in run("predict tree.json new.csv", new_csv="x\n1\n\n2\n").err


@pytest.mark.parametrize(
    ("flags", "criterion"),
    [
        ("", None),
        ("--regression", "squared_error"),
        ("-a regression", "squared_error"),
        ("-a cart --regression", "squared_error"),
        ("--criterion poisson", "poisson"),
        ("--criterion absolute-error", "absolute_error"),
    ],
)
def test_flags_say_that_few_numbers_are_no_classes(run, flags, criterion):
    result = run(f"build d.csv -f json {flags}", d_csv="x,y\n0,1\n1,2\n")
    assert ptree.from_json(result.out).schema.criterion == criterion


@pytest.mark.parametrize("peer", ["rpart prior=[0.5,0.5]", "sklearn class_weight=balanced"])
def test_error_based_pruning_keeps_a_peers_class_weights(run, peer):
    table = "x,y\n" + "".join(f"{x},{'q' if x >= 30 else 'p'}\n" for x in range(40))
    result = run("build t.csv -a {} --peer-option {} --prune error-based -f json".format(*peer.split()), t_csv=table)
    assert ptree.from_json(result.out).counts == pytest.approx((20, 20))


def test_an_export_with_an_ordered_factor_is_not_failed_for_want_of_the_option(run):
    flags = "t.csv -a rpart --peer-option minsplit=2"
    built = run(f"build {flags} --peer-option ordered=g:a,b,c -f json", t_csv="g,y\na,p\nb,q\nc,p\nc,p\n").out
    exported = built.replace('"name": "g",', '"name": "g", "ordered": true,')
    result = run(f"audit t.json {flags}", t_json=exported)
    assert (result.code, "--peer-option ordered=NAME" in result.err) == (2, True)
    assert run(f"audit t.json {flags} --peer-option ordered=g").code == 0
