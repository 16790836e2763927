"""Starting the app, or handing files to the one that is running."""

import logging
import time
import webbrowser
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from screensr.core.errors import as_user_error
from screensr.core.files import find_media, read_text
from screensr.web.app.api import app_api
from screensr.web.app.library import Library
from screensr.web.app.queue import TaskQueue
from screensr.web.server import serve, show_address

log = logging.getLogger(__name__)


def run_app(inputs: Sequence[Path], folder: Path | None, port: int, open_browser: bool) -> None:
    """Serve until interrupted. One process at a time works on a folder."""
    library = Library(folder or platformdirs.user_data_path("screensr") / "app")
    for path in reversed(find_media(inputs)):  # The page opens the newest job.
        if fault := _add_once(library, path.absolute()):
            log.error(fault)
    address = library.folder / "address"

    def on_ready(url: str) -> None:
        with as_user_error(address):
            address.touch(0o600)
            address.write_text(url)
        log.info(f"Files are kept in {library.folder}. Press Ctrl-C to stop.")
        show_address(url, open_browser)

    with ExitStack() as stack:
        with as_user_error(library.folder):
            try:
                stack.enter_context(FileLock(library.folder / ".lock", timeout=0))
            except Timeout:
                log.info("The app is already running.")
                show_address(url := read_text(address), open_browser=False)
                if open_browser:
                    webbrowser.open(url)
                return
        library.delete_unfinished_uploads()
        restoring = stack.enter_context(closing(TaskQueue(library, "restore")))
        reading = stack.enter_context(closing(TaskQueue(library, "read")))
        api = app_api(library, {"restore": restoring, "read": reading})
        serve("app", library.folder, api, port, on_ready)


def _add_once(library: Library, source: Path) -> str:
    """Returns why the file cannot be used, if so."""
    for job in library.jobs():
        if job.source == source and not job.fault:
            job.added_at = time.time()
            return ""
    return library.add(source).fault
