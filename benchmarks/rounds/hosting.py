"""Install third-party software into a cache and serve it on loopback. Imported by the sites' own interpreters too."""

import hashlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from configparser import RawConfigParser
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from judge import Records

HERE = Path(__file__).parent
FILES = HERE / "files"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "surefoot-rounds"


@dataclass(frozen=True)
class Site:
    url: str
    reset: Callable[[], None]
    records: Callable[[], Records]


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64


class QuietHandler(WSGIRequestHandler):
    def log_message(self, *args):
        pass


def listen(app) -> WSGIServer:
    return make_server("127.0.0.1", 0, app, Server, QuietHandler)


def announce_and_serve(app) -> None:
    server = listen(app)
    print(server.server_port, flush=True)
    server.serve_forever()


def cached(name: str, inputs: str, build: Callable[[Path], object]) -> Path:
    """A folder that is built once for these inputs. A build that was cut short starts again."""
    folder = CACHE / f"{name}-{hashlib.sha256(inputs.encode()).hexdigest()[:10]}"
    if not (folder / ".ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        build(folder)
        (folder / ".ready").touch()
    return folder


def python_with(*pins: str) -> Path:
    def build(folder: Path) -> None:
        subprocess.run(["uv", "venv", "-q", "--no-project", "--python", "3.11", folder], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "--python", folder, *pins], check=True, cwd=folder)

    return cached("python", " ".join(pins), build) / "bin" / "python"


def node_modules(*pins: str) -> Path:
    def build(folder: Path) -> None:
        flags = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts", "--legacy-peer-deps"]
        subprocess.run(["npm", "install", "--prefix", folder, *flags, *pins], check=True)

    return cached("npm", " ".join(pins), build) / "node_modules"


@contextmanager
def application(
    name: str, pins: list[str], database: str, read: Callable[..., Records], ini: str = ""
) -> Iterator[Site]:
    """Seed an application once with `NAME.seed`, and serve a throwaway copy of it with `NAME.server`.

    `ini` names a settings file that its pages can change, which is then reset and judged with the database.
    """
    python = python_with(*pins)
    sources = [path.read_text() for path in sorted((HERE / name).glob("*.py")) if path.name != "tasks.py"]

    def launch(module: str, folder: Path) -> dict:
        env = os.environ | {"SITE_DIR": str(folder), "PYTHONWARNINGS": "ignore"}
        return {"args": [python, "-m", f"{name}.{module}"], "cwd": HERE, "env": env}

    seeded = cached(name, "".join(pins + sources), lambda folder: subprocess.run(**launch("seed", folder), check=True))
    with tempfile.TemporaryDirectory() as scratch:
        live = shutil.copytree(seeded, Path(scratch) / name)

        def reset() -> None:
            shutil.rmtree(live / "files", ignore_errors=True)
            if ini and (live / ini).read_bytes() != (seeded / ini).read_bytes():
                shutil.copyfile(seeded / ini, live / ini)
            with closing(sqlite3.connect(seeded / database)) as start, closing(sqlite3.connect(live / database)) as db:
                start.backup(db)

        def records() -> Records:
            settings = RawConfigParser()
            settings.read([live / ini] if ini else [], encoding="utf-8")
            with closing(sqlite3.connect(live / database)) as db:
                db.row_factory = sqlite3.Row
                return read(db) | {f"settings/{section}": dict(settings[section]) for section in settings}

        with subprocess.Popen(**launch("server", live), stdout=subprocess.PIPE, text=True) as server:
            try:
                port = server.stdout.readline().strip()
                if not port:
                    raise SystemExit(f"The {name} site did not start.")
                yield Site(f"http://127.0.0.1:{port}", reset, records)
            finally:
                server.terminate()


def select(db: sqlite3.Connection, queries: dict[str, str]) -> Records:
    """Each row of each query as a record, named after the query and the row's first column."""
    return {f"{kind}/{row[0]}": dict(row) for kind, query in queries.items() for row in db.execute(query)}
