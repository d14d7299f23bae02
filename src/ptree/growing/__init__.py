"""Growing a tree: one builder, and the values that make it ID3, C4.5, CART or a peer's dialect."""

from ptree.growing.builder import build
from ptree.growing.dialect import Dialect
from ptree.growing.options import C45, CART, ID3, Options

__all__ = ["C45", "CART", "ID3", "Dialect", "Options", "build"]
