"""A real PostgreSQL and a real Chroma server, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from tests.support import free_port, missing_program, running, wait_until

POSTGRES_PASSWORD = "p@ss word/1"


@contextmanager
def postgres_server():
    """Yields the port. `owner` needs no password, and any other user does."""
    installed = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    if not (initdb := next(filter(None, installed), None)):
        missing_program("PostgreSQL's initdb is not installed")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # PostgreSQL refuses to run as root.

    def run(program, *arguments):
        command = [Path(initdb).resolve().with_name(program), "-D", folder, *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=folder, user="nobody" if as_root else None)

    with tempfile.TemporaryDirectory() as folder:
        if as_root:
            shutil.chown(folder, "nobody")
        run("initdb", "--username=owner", "--encoding=UTF8", "--no-locale", "--no-sync")
        Path(folder, "pg_hba.conf").write_text(
            "host all owner 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        options = f"-h 127.0.0.1 -p {(port := free_port())} -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "--log", "log", "-o", options)
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def pgbouncer(postgres_url):
    """Yields the same database's address behind it. Each transaction may get another connection."""
    if not (program := shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")):
        missing_program("PgBouncer is not installed")
    behind, port = urlsplit(postgres_url).port, free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        Path(folder, "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={behind} user=owner\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\nserver_round_robin = 1\n"
        )
        process = subprocess.Popen([program, "-q", "ini"], cwd=folder, user="nobody" if os.geteuid() == 0 else None)
        try:
            wait_until(lambda: _listens(port), 30)
            yield postgres_url.replace(f":{behind}/", f":{port}/")
        finally:
            process.kill()
            process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def stalled(*processes):
    for process in processes:
        psutil.Process(process).suspend()
    try:
        yield
    finally:
        for process in processes:
            psutil.Process(process).resume()


def chroma_server(port, folder):
    command = [
        Path(sys.executable).with_name("chroma"),
        "run",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--path",
        folder,
    ]
    return running(command, f"http://127.0.0.1:{port}/api/v2/heartbeat", stdout=subprocess.DEVNULL)
