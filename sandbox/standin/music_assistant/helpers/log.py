"""The log file, in Music Assistant's format."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from ..constants import MASS_LOGGER_NAME, VERBOSE_LOG_LEVEL

LOG_FILE = "musicassistant.log"
_LINE = "%(asctime)s.%(msecs)03d %(levelname)s (%(threadName)s) [%(name)s] %(message)s"


def log_to_file(folder: Path) -> None:
    """Send this process's records to the log file, which starts anew on each run."""
    path = folder / LOG_FILE
    handler = RotatingFileHandler(path, maxBytes=10_000_000, backupCount=1, encoding="utf-8")
    if path.stat().st_size:
        handler.doRollover()
    handler.setFormatter(logging.Formatter(_LINE, "%Y-%m-%d %H:%M:%S"))
    logging.addLevelName(VERBOSE_LOG_LEVEL, "VERBOSE")
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.getLogger(MASS_LOGGER_NAME).setLevel(logging.INFO)
    logging.captureWarnings(True)
