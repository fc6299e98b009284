"""The entry point: every command, and one line on stderr for every error."""

import io
import sys

import click

from retrieval.cli import agents, databases, endpoints, searching, specs, workspaces
from retrieval.errors import RetrievalError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--workspace", metavar="NAME", help="A named workspace, in place of the main one.")
@click.version_option(package_name="retrieval-test")
def cli(workspace: str | None) -> None:
    """Would this agent have reached this API operation if a caller said that?"""


for module in (workspaces, specs, agents, endpoints, searching, databases):
    for command in module.COMMANDS:
        cli.add_command(command)


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would refuse Arabic.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        cli(arguments, prog_name="retrieval")
    except RetrievalError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
