"""A model as one SQL query, for PostgreSQL, SQLite or DuckDB."""

from ptree.export.sql.statement import to_sql

__all__ = ["to_sql"]
