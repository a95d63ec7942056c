"""Running exported SQL, JavaScript and C. Each runner gives (label, probabilities) or None a row.

`kinds` has the SQL type of each column, in the model's order. A gap is None.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from glob import glob
from pathlib import Path

import pytest

GCC_FLAGS = "-std=c99 -O1 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror"
NODE_PROGRAM = """
import { predict, predictProba } from "./model.mjs";
for (const row of JSON.parse(%s)) {
    try {
        console.log(JSON.stringify([predict(row), predictProba(row)]));
    } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        console.log("null");
    }
}
"""
C_PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include "model.h"
#include "model.h"
static const struct model_row rows[] = {%s};
int main(void) {
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        double p[model_n_classes];
        const char *label = model_predict(&rows[i]);
        if (model_predict_proba(&rows[i], p) == 0) {
            for (int k = 0; k < model_n_classes; k++) printf("%%.17g ", p[k]);
            for (printf("x"); *label; label++) printf("%%02x", (unsigned)(unsigned char)*label);
        } else if (label) abort();
        puts("");
    }
    return 0;
}
"""


def output_of(command, folder, **options):
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def program(name, path=None):
    return shutil.which(name, path=path) or pytest.skip(f"{name} is absent; .ci/run installs it")


def compiled(folder, *flags):
    """Compile the folder's run.c, and return the command that runs it."""
    output_of([program("gcc"), *GCC_FLAGS.split(), *flags, "run.c", "-o", "run", "-lm"], folder)
    return [folder / "run"]


def in_node(source, kinds, rows, folder):
    (folder / "model.mjs").write_text(source, encoding="ascii")
    (folder / "run.mjs").write_text(NODE_PROGRAM % json.dumps(json.dumps(rows)))
    return list(map(json.loads, output_of([program("node"), "run.mjs"], folder).split("\n")[:-1]))


def in_c(source, kinds, rows, folder):
    def field(cell, kind):
        if kind != "TEXT":
            return "NAN" if cell is None else float(cell).hex()
        return "NULL" if cell is None else '"' + "".join(map("\\{:o}".format, cell.encode())) + '"'

    structs = [
        "{" + ", ".join(field(row.get(n), k) for n, k in kinds.items()) + "}" for row in rows
    ]
    structs = [struct if kinds else "{0}" for struct in structs]
    (folder / "model.h").write_text(source, encoding="ascii")
    (folder / "run.c").write_text(C_PROGRAM % ",\n".join(structs))
    lines = [line.split() for line in output_of(compiled(folder), folder).splitlines()]
    return [
        (bytes.fromhex(words[-1][1:]).decode(), list(map(float, words[:-1]))) if words else None
        for words in lines
    ]


def select(database, source, kinds, rows, table="data"):
    """Return the result's column names and its rows, which start with their number."""
    table, *names = ('"' + name.replace('"', '""') + '"' for name in [table, *kinds])
    columns = "".join(f", {name} {kind}" for name, kind in zip(names, kinds.values()))
    database.execute(f"DROP TABLE IF EXISTS {table}")
    database.execute(f'CREATE TABLE {table} ("row number" INTEGER{columns})')
    mark, into = "?", table
    if type(database).__module__.startswith("psycopg"):
        mark, into = "%s", table.replace("%", "%%")
    marks = ", ".join(["(" + ", ".join([mark] * (len(kinds) + 1)) + ")"] * len(rows))
    cells = [cell for i, row in enumerate(rows) for cell in (i, *map(row.get, kinds))]
    database.execute(f"INSERT INTO {into} VALUES {marks}", cells)
    result = database.execute(source)
    return [column[0] for column in result.description], sorted(result.fetchall())


def in_sql(database, source, kinds, rows, folder):
    results = [row[len(kinds) + 1 :] for row in select(database, source, kinds, rows)[1]]
    return [None if set(row) == {None} else (row[0], list(row[1:])) for row in results]


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as database:
        if ("ENABLE_MATH_FUNCTIONS",) not in database.execute("PRAGMA compile_options"):
            pytest.skip("this SQLite has no exp")
        yield database


def duckdb():
    return closing(pytest.importorskip("duckdb").connect(config={"threads": 1}))


@contextmanager
def postgresql():
    """Start a server in a folder of its own, which listens only on a socket there."""
    psycopg = pytest.importorskip("psycopg")
    path = os.pathsep.join([*glob("/usr/lib/postgresql/*/bin"), os.environ["PATH"]])
    control = Path(program("initdb", path)).with_name("pg_ctl")
    nobody = {"user": "nobody", "group": "nogroup", "extra_groups": []}
    user = nobody if os.geteuid() == 0 else {}  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user["user"])

        def run(*words):
            output_of([control, "-D", "data", *words], folder, **user)

        run("init", "-o", "--username=tester --auth=trust --encoding=UTF8 --no-locale --no-sync")
        run("start", "-l", "log", "-o", f"-F -k {folder} -p 5432 -c listen_addresses=''")
        try:
            where = {"host": folder, "port": 5432, "user": "tester", "dbname": "postgres"}
            with psycopg.connect(**where, autocommit=True, prepare_threshold=None) as database:
                yield database
        finally:
            run("stop", "-m", "immediate")


DATABASES = {"SQLite": sqlite, "DuckDB": duckdb, "PostgreSQL": postgresql}
