"""Exact ID3, C4.5 and CART decision trees, as pure functions over immutable values."""

from ptree import textbook as textbook
from ptree.analysis import *  # noqa: F403
from ptree.data import *  # noqa: F403
from ptree.errors import PtreeError as PtreeError
from ptree.files import *  # noqa: F403
from ptree.formats import *  # noqa: F403
from ptree.growing import *  # noqa: F403
from ptree.oracle import *  # noqa: F403
from ptree.prediction import *  # noqa: F403
from ptree.pruning import *  # noqa: F403
from ptree.splits.formulas import Part as Part
from ptree.splits.formulas import class_counts as class_counts
from ptree.splits.formulas import entropy as entropy
from ptree.splits.formulas import gain as gain
from ptree.splits.formulas import gain_ratio as gain_ratio
from ptree.splits.formulas import gini as gini
from ptree.splits.formulas import gini_index as gini_index
from ptree.splits.formulas import intrinsic_value as intrinsic_value
from ptree.splits.formulas import known_share as known_share
from ptree.splits.formulas import partition as partition
from ptree.splits.formulas import thresholds as thresholds
from ptree.splits.impurity import Vectorized as Vectorized
from ptree.tree import *  # noqa: F403
