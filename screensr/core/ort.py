"""ONNX Runtime, set up the one way that this project uses it."""

import os
from pathlib import Path
from typing import TypeAlias

# Read once, when the library loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

from screensr.core.errors import ScreensrError

Session: TypeAlias = onnxruntime.InferenceSession


def open_session(path: Path, threads: int = 1) -> Session:
    """One thread by default: calls side by side use cores better than one call split up."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It keeps a plan for every input size that it has seen.
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return Session(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its exceptions share no narrower base.
        raise ScreensrError(f"{path}: not an ONNX model that can be loaded") from error
