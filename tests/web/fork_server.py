"""Imports the web commands once, then runs each command that it is sent in a process of its own.

Starting Python anew would cost more than most of these tests do. A request is a line of JSON, and
its answer the new process's id. The command starts after one more line, so it cannot end before
the test has hold of it.
"""

import json
import os
import signal
import sys
from importlib import import_module

from screensr.cli.main import main

for module in ("app.run", "labelling.api", "rating.api"):
    import_module(f"screensr.web.{module}")
signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Leaves no zombies.
for request in sys.stdin:
    gate, release = os.pipe()
    if child := os.fork():
        print(child, flush=True)
        sys.stdin.readline()
        os.write(release, b"go")
        os.close(gate)
        os.close(release)
    else:
        os.read(gate, 2)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        folder, environment, sys.argv[1:] = json.loads(request)
        os.chdir(folder)
        os.environ.update(environment)
        try:
            main()
        finally:
            print("ended", flush=True)  # Or a test would wait for the URL of a command that failed.
