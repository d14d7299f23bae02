import pandas as pd

import ptree
from tests.embedding.conftest import ROOT
from tests.embedding.penguins import PATH


def test_the_picture_is_that_of_the_tutorials_tree():
    early = pd.read_csv(PATH).query("year < 2009").drop(columns="year")
    tree = ptree.fit(ptree.dataset(early, "species", label_type=str), max_leaves=3)
    assert (ROOT / "docs" / "images" / "tutorial.svg").read_text(encoding="utf-8") == ptree.to_svg(tree)
