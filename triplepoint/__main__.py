"""`python -m triplepoint`, which is how `torchrun` starts it."""

from triplepoint.cli import main

main()
