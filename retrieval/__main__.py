"""`python -m retrieval`, for where the command is not on the PATH."""

from retrieval.cli.main import main

main()
