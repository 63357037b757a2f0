"""Real databases for tests: a SQLite file, and a PostgreSQL server on loopback."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import sqlalchemy as sql

from devtools.harness import PATIENCE_SECONDS

PASSWORD = "s3cr@t/wörd#1"
_TEXTS = ("uuid", "parent_uuid", "task_name", "input_code", "output_code", "output_language", "job_name")
_PROFILES = ("data", "data_reference", "data_detail", "data_detail_reference")
# In KernelFoundry's order, where it matters: the job comes after the profiles.
COLUMNS = {
    **dict.fromkeys((*_TEXTS, "status"), "TEXT"),
    **{"trial": "INTEGER", "runtime_stats": "JSON", "improve_over_native": "DOUBLE PRECISION"},
    **{"eval_log": "TEXT", **{f"profiler_{name}": "JSON" for name in _PROFILES}},
    **{"gpu_arch": "TEXT", "eval_worker_info": "JSON", "job_id": "INTEGER"},
}


class Writer:
    """Plays KernelFoundry."""

    def __init__(self, source, url):
        self.source = source
        self.engine = sql.create_engine(url, poolclass=sql.NullPool)

    def execute(self, statement, values=None):
        with self.engine.begin() as connection:
            connection.execute(sql.text(statement), values)

    def create(self, columns=COLUMNS):
        self.execute("DROP TABLE IF EXISTS kernels")
        self.execute("DROP TABLE IF EXISTS reference_performance")
        definitions = "".join(f", {name} {COLUMNS[name]}" for name in columns)
        self.execute(f"CREATE TABLE kernels (id INTEGER PRIMARY KEY{definitions})")
        return self

    def add(self, row_id, **cells):
        cells = {name: json.dumps(cell) if isinstance(cell, dict) else cell for name, cell in cells.items()}
        names = ["id", *cells]
        statement = f"INSERT INTO kernels ({', '.join(names)}) VALUES (:{', :'.join(names)})"
        self.execute(statement, {"id": row_id, **cells})


def postgres_programs():
    folders = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        asked = subprocess.run(
            ["pg_config", "--bindir"], capture_output=True, text=True, check=False, timeout=PATIENCE_SECONDS
        )
        folders.append(Path(asked.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((folder for folder in folders if shutil.which("initdb", path=folder)), None)


class Postgres:
    def __init__(self, programs):
        self._programs = programs
        # Not under pytest's folder, which another user cannot enter.
        self._home = Path(tempfile.mkdtemp(prefix="postgres-"))
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = sql.URL.create("postgresql+psycopg", "team", PASSWORD, "127.0.0.1", self.port, "postgres")
        self.source = self.url.set(drivername="postgresql").render_as_string(hide_password=False)

    def __enter__(self):
        (self._home / "password").write_text(PASSWORD, encoding="utf-8")
        if self._user:
            for path in (self._home, self._home / "password"):
                shutil.chown(path, self._user)
        options = ("--username=team", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8")
        self._run("initdb", *options, "--no-locale", "--no-sync")
        with (self._home / "data/postgresql.conf").open("a") as settings:
            settings.write(
                f"port={self.port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''\nfsync=off\n"
            )
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._home)

    def start(self):
        self._run("pg_ctl", "--wait", "--log=log", "start")

    def stop(self):
        self._run("pg_ctl", "--wait", "--mode=fast", "stop")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(
            command,
            cwd=self._home,
            user=self._user,
            check=True,
            stdout=subprocess.DEVNULL,
            timeout=PATIENCE_SECONDS,
        )
