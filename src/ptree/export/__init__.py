"""Taking a model out of ptree: as SQL, as Python, and as rows that test any other copy of it."""

from ptree.export.probing.rows import probes
from ptree.export.python import to_python
from ptree.export.sql import to_sql

__all__ = ["probes", "to_python", "to_sql"]
