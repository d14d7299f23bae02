"""Trees as text, as JSON and as pictures."""

from ptree.formats.json_text import from_json, to_json
from ptree.formats.pictures.dot import to_dot
from ptree.formats.pictures.svg import to_svg
from ptree.formats.text import to_text

__all__ = ["from_json", "to_dot", "to_json", "to_svg", "to_text"]
