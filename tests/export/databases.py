"""The three databases behind one interface. PostgreSQL is a throwaway server on a private socket."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from datetime import date, time
from pathlib import Path

import duckdb
import pytest

import ptree
from ptree.export.columns import column_type

TYPES = {
    "number": "DOUBLE PRECISION",
    "date": "TIMESTAMP",
    "time": "TIME",
    "boolean": "BOOLEAN",
    "integer": "BIGINT",
    "text": "TEXT",
}

DIALECTS = ["sqlite", "duckdb", pytest.param("postgres", marks=pytest.mark.live)]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def run(self, sql):
        return self.connection.execute(sql).fetchall()

    def fill(self, types, rows, table="cases"):
        """A table with these columns, and with each row's position as `position`."""
        columns = ", ".join(["position INTEGER", *(f"{quoted(name)} {kind}" for name, kind in types.items())])
        self.connection.execute(f"DROP TABLE IF EXISTS {quoted(table)}")
        self.connection.execute(f"CREATE TABLE {quoted(table)} ({columns})")
        rows = [(position, *row) for position, row in enumerate(rows)]
        if self.dialect == "postgres":
            with self.connection.cursor().copy(f"COPY {quoted(table)} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        elif self.dialect == "duckdb":  # a statement for each row would be slow
            lists = ", ".join(f"unnest(?::{kind}[])" for kind in ["INTEGER", *types.values()])
            columns = [[None if cell is None else _as_text(cell) for cell in each] for each in zip(*rows, strict=True)]
            self.connection.execute(f"INSERT INTO {quoted(table)} SELECT {lists}", columns)
        else:
            rows = [[str(cell) if isinstance(cell, date | time) else cell for cell in row] for row in rows]
            self.connection.executemany(f"INSERT INTO {quoted(table)} VALUES (?{', ?' * len(types)})", rows)

    def load(self, model, rows):
        self.fill({each.name: TYPES[column_type(each)] for each in model.schema.features}, rows)

    def answers(self, model, probabilities=False, table="cases"):
        """The exported query's answers for the rows of a table, in their order."""
        found = sorted(self.run(ptree.to_sql(model, (table,), self.dialect, ["position"], probabilities)))
        return [row[1:] if probabilities else row[1] for row in found]


def _as_text(cell):
    """DuckDB would bind NaN as NULL, and the tests need both."""
    return repr(float(cell)) if isinstance(cell, float) else str(cell)


@contextmanager
def opened(dialect):
    if dialect == "postgres":
        import psycopg

        with postgres_server() as folder, psycopg.connect(host=folder, user="postgres", autocommit=True) as connection:
            yield Database(dialect, connection)
        return
    offline = {"threads": 1, "autoinstall_known_extensions": False}
    with closing(sqlite3.connect(":memory:") if dialect == "sqlite" else duckdb.connect(config=offline)) as connection:
        yield Database(dialect, connection)


@contextmanager
def postgres_server():
    """The folder of a new server's socket. PostgreSQL refuses to run as root, so root runs it as `postgres`."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert found, "PostgreSQL is not installed; on Debian, run .ci/install-postgres"
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="ptree-") as folder:

        def run(program, *arguments):
            command = [Path(found).resolve().with_name(program), "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL, timeout=120)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        settings = f"-k {folder} -c listen_addresses='' -c fsync=off -c statement_timeout=120s -c timezone=Asia/Tokyo"
        run("pg_ctl", "--wait", "--log", f"{folder}/log", "--options", settings, "start")
        try:
            yield folder
        finally:
            run("pg_ctl", "--wait", "--mode=immediate", "stop")
