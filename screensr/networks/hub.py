"""What every use of the Hugging Face hub shares."""

import logging

from huggingface_hub import constants

# With it on, even loading a model that is already here makes a request.
constants.HF_HUB_DISABLE_TELEMETRY = True

log = logging.getLogger(__name__)


def announce_download(what: str) -> None:
    log.info(f"Downloading {what} from huggingface.co; this happens once.")
