"""Commands that take a spec in, or give one out."""

import click

from retrieval.cli.shared import item_fields, item_line, json_option, progress_bar, show, workspace
from retrieval.services.exporting import SpecFormat, details_in_tool, export_spec
from retrieval.services.importing import Import, changes_to, existing_tool, info_of, spec_from_place
from retrieval.text import checked_name
from retrieval.tuning.findings import findings
from retrieval.words import message


@click.command()
@click.argument("spec")
@json_option
def inspect(spec: str, as_json: bool) -> None:
    """List a spec's operations, and what will retrieve badly. SPEC is a file, a zip or a URL."""
    read = spec_from_place(spec)
    poor = findings(read.items, frozenset(info_of(read)["boilerplate"]))
    warnings = [warning.text() for warning in read.warnings] + [f"{item.key}: {why.text()}" for item, why in poor]
    fields = {"operations": [item_fields(item) for item in read.items], "warnings": warnings}
    lines = [*map(item_line, read.items), f"Operations: {len(read.items)}", *(f"Warning: {w}" for w in warnings)]
    show(as_json, fields, *lines)


@click.command("import")
@click.argument("spec")
@click.option("--tool", "name", required=True, help="The tool to make, or to re-import.")
@click.option("--agent", help="Select the tool on this agent, which is made if missing.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@json_option
def import_spec(spec: str, name: str, agent: str | None, dry_run: bool, as_json: bool) -> None:
    """Import a spec, or a new version of one. Edits, examples and switches are kept."""
    name, read, here = checked_name(name), spec_from_place(spec), workspace()
    tool = existing_tool(here, name)
    changes = changes_to(here, tool, read)
    if not dry_run:
        with progress_bar("Importing") as progress:
            Import(here, read, tool or name, agent).run(progress)
    warnings = [warning.text() for warning in read.warnings]
    listed = [f"{kind}: {key}" for kind, keys in vars(changes).items() for key in keys] if tool or dry_run else []
    counts = f"{len(changes.added)} added, {len(changes.removed)} removed, {len(changes.changed)} changed"
    closing = f"Nothing was applied: {counts}." if dry_run else f"{name} is ready: {counts}."
    fields = {"tool": name, "applied": not dry_run, **vars(changes), "warnings": warnings}
    show(as_json, fields, *listed, *(f"Warning: {warning}" for warning in warnings), closing)


@click.command()
@click.argument("tool")
@click.option("--format", "kind", type=click.Choice(["openapi", "overlay"]), default="openapi", show_default=True)
def export(tool: str, kind: SpecFormat) -> None:
    """Print TOOL's spec with the tuned wording, or the edits alone as an OpenAPI Overlay."""
    here = workspace()
    if count := details_in_tool(here, here.tools.named(tool)):
        click.echo(f"Warning: {message('privacy.in_file', count=count).text()}", err=True)
    click.echo(export_spec(here, here.tools.named(tool), kind).encode(errors="replace"), nl=False)


COMMANDS = (inspect, import_spec, export)
