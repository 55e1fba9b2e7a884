"""`python -m triplepoint`, which is how `torchrun` starts it."""

import sys
from importlib import import_module
from pathlib import Path

# Python looks in the current folder first, where a user's model.py or pipeline.py would hide ours.
if Path(sys.path[0]) == Path.cwd():
    sys.path.append(sys.path.pop(0))
import_module("triplepoint.cli").main()
