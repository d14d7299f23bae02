"""Trees as text, as JSON and as pictures."""

from ptree.formats.json_tree import from_json, to_json
from ptree.formats.text import to_text

__all__ = ["from_json", "to_json", "to_text"]
