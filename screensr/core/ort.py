"""ONNX Runtime, set up the one way that this project uses it."""

import os
from pathlib import Path

from screensr.core.errors import ScreensrError

# The library reads this once, as it loads. The host program gets its own setting back.
_TELEMETRY_SWITCH = "ORT_DISABLE_TELEMETRY"
_before, os.environ[_TELEMETRY_SWITCH] = os.environ.get(_TELEMETRY_SWITCH), "1"
try:
    import onnxruntime
    from onnxruntime import InferenceSession as Session
finally:
    del os.environ[_TELEMETRY_SWITCH]
    if _before is not None:
        os.environ[_TELEMETRY_SWITCH] = _before

__all__ = ["Session", "open_session"]


def open_session(path: Path, threads: int = 1) -> Session:
    """One thread by default: calls side by side use cores better than one call split up."""
    onnxruntime.disable_telemetry_events()  # Windows ignores the variable.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It keeps a plan for every input size that it has seen.
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return Session(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its exceptions share no narrower base.
        raise ScreensrError(f"{path}: not an ONNX model that can be loaded") from error
