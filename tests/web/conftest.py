import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest


@pytest.fixture(scope="session")
def fork_server():
    command = [sys.executable, Path(__file__).with_name("fork_server.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as forks:
        yield forks


@pytest.fixture
def server(fork_server):
    """Starts a command that prints a URL. Returns its psutil.Process and the URL."""
    processes = []

    def start(*arguments):
        request = [os.getcwd(), dict(os.environ), [*map(str, arguments), "--no-browser"]]
        print(json.dumps(request), file=fork_server.stdin, flush=True)
        processes.append(psutil.Process(int(next(filter(is_number, fork_server.stdout)))))
        print(file=fork_server.stdin, flush=True)
        return processes[-1], fork_server.stdout.readline().strip()

    def is_number(line):
        return line.strip().isdecimal()

    yield start
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    psutil.wait_procs(processes)
