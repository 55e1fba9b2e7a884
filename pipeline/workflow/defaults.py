"""Luigi as a command-line tool should behave: no scheduler, no noise, and honest exit codes.

These are defaults. A luigi.cfg or an option on the command line overrides each of them.
"""

import logging
import signal
import sys
from pathlib import Path
from typing import Any

import luigi
from luigi.configuration import LuigiConfigParser

from pipeline.errors import TriplepointError
from pipeline.runtime.cores import cores
from pipeline.runtime.progress import say

SECTION = "triplepoint"
SETTINGS = ("dumps", "cache", "spotlight", "confidence", "support")
"""What luigi.cfg may set for every build."""

_UNREADABLE = "An option's value cannot be read: {}. See --help."
_SCHEDULER_OPTIONS = ("scheduler_url", "scheduler_host", "scheduler_port")


def is_command_line() -> bool:
    program = Path(sys.argv[0])
    return "luigi" in (program.stem, program.parent.name)


def configure() -> None:
    config = luigi.configuration.get_config()
    shared = any(argument.startswith("--scheduler-") for argument in sys.argv) or any(
        config.has_option("core", spelling)
        for option in _SCHEDULER_OPTIONS
        for spelling in (option, f"default_{option}")
    )
    defaults: dict[str, dict[str, object]] = {
        "core": {
            "local_scheduler": not shared,
            "workers": cores(),
            "log_level": "WARNING",
            # The cache has its own locks, and Luigi's would end a second run with success.
            "no_lock": True,
        },
        # A worker that shares a build waits for the tasks that others hold.
        "worker": {"keep_alive": shared, "wait_jitter": 0.5, "check_complete_on_run": True},
        "retcode": {"task_failed": 1, "missing_data": 1, "scheduling_error": 1},
    }
    for section, options in defaults.items():
        for option, value in options.items():
            if not config.has_option(section, option):
                config.set(section, option, str(value))
    logging.getLogger("luigi-interface").addFilter(_without_traceback)
    if is_command_line():
        # Any stage may be cut off at any point, so Ctrl-C has nothing to clean up.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        sys.excepthook = _report_typo
    _check_section(config)


def _check_section(config: LuigiConfigParser) -> None:
    """Refuse what Luigi would pass over in silence, so that a typo cannot change the corpus."""
    for name, value in config.items(SECTION) if config.has_section(SECTION) else ():
        if name not in SETTINGS:
            raise TriplepointError(
                f"luigi.cfg: [{SECTION}] has no setting `{name}`. It takes {', '.join(SETTINGS)}; "
                "give the other options on the command line."
            )
        if " #" in value or " ;" in value or value.startswith(("'", '"')):
            raise TriplepointError(f"luigi.cfg: write `{name}` with no quotes or comment after it.")


def _report_typo(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    if isinstance(error, TriplepointError | luigi.task_register.TaskClassException):
        say(f"ERROR: {error}")
    elif isinstance(error, ValueError):
        say(f"ERROR: {_UNREADABLE.format(error)}")
    else:
        sys.__excepthook__(kind, error, trace)


def _without_traceback(record: logging.LogRecord) -> bool:
    """Log a failure that the user can mend as its message alone."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(
        error, TriplepointError | luigi.rpc.RPCError | luigi.parameter.ParameterException
    ):
        record.msg = str(error)
    elif isinstance(error, ValueError) and record.msg == "Uncaught exception in luigi":
        record.msg = _UNREADABLE.format(error)
    elif isinstance(error, OSError):
        record.msg = f"{error}. Mend that and run the same command again: finished work is kept."
    else:
        return True
    record.args, record.exc_info = None, None
    return True
