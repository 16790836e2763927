"""Imports the web commands once, then runs each command that it is sent in a process of its own.

Starting Python anew would cost more than most of these tests do. A request is a line of JSON; the
new process prints its id, and then whatever the command prints.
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
    if os.fork() == 0:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        folder, environment, sys.argv[1:] = json.loads(request)
        os.chdir(folder)
        os.environ.update(environment)
        print(os.getpid(), flush=True)
        try:
            main()
        finally:
            print("ended", flush=True)  # Or a test would wait for the URL of a command that failed.
