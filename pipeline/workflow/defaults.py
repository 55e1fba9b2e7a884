"""Luigi as a command-line tool should behave: no scheduler, no noise, and honest exit codes.

These are defaults. A luigi.cfg or an option on the command line overrides each of them.
"""

import configparser
import logging
import re
import signal
import sys
from pathlib import Path
from typing import Any

import luigi

from pipeline.errors import TriplepointError
from pipeline.runtime.cores import cores
from pipeline.runtime.progress import say
from pipeline.workflow.config import describe_fault, normalise_config

_UNCAUGHT = "Uncaught exception in luigi"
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
    normalise_config(config)


def _report_typo(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    if isinstance(error, TriplepointError | luigi.task_register.TaskClassException):
        say(f"ERROR: {error}")
    elif isinstance(error, configparser.Error | ValueError):
        say(f"ERROR: {_describe_unreadable(error)}")
    else:
        sys.__excepthook__(kind, error, trace)


def _describe_unreadable(error: configparser.Error | ValueError) -> str:
    # Luigi wraps the true cause in an error that lists the task's arguments, passwords included.
    cause = error.__cause__ or error
    if isinstance(cause, configparser.Error):
        return describe_fault(cause)
    option = re.search(r"default value of '(\w+)'", str(error))
    what = f"luigi.cfg: `{option[1]}`" if option else "An option's value"
    return f"{what} cannot be read: {cause}. See --help."


def _without_traceback(record: logging.LogRecord) -> bool:
    """Log a failure that the user can mend as its message alone."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(
        error, TriplepointError | luigi.rpc.RPCError | luigi.parameter.ParameterException
    ):
        record.msg = str(error)
    elif isinstance(error, configparser.Error | ValueError) and record.msg == _UNCAUGHT:
        record.msg = _describe_unreadable(error)
    elif isinstance(error, OSError):
        record.msg = f"{error}. Mend that and run the same command again: finished work is kept."
    else:
        return True
    record.args, record.exc_info = None, None
    return True
