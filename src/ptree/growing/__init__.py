"""Growing a tree. `definition` is the algorithm, and `textbook` has the steps that make it ID3, C4.5 or CART."""

from ptree.growing.building import Progress, build, build_many
from ptree.growing.definition import grow
from ptree.growing.learners import Choice, Dialect, Learner
from ptree.growing.textbook import Algorithm, learner, or_default
from ptree.spec.options import C45, CART, ID3, REGRESSION, Options

__all__ = [
    "C45",
    "CART",
    "ID3",
    "REGRESSION",
    "Algorithm",
    "Choice",
    "Dialect",
    "Learner",
    "Options",
    "Progress",
    "build",
    "build_many",
    "grow",
    "learner",
    "or_default",
]
