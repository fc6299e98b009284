"""What an agent has, as functions to offer to its language model."""

from collections.abc import Iterable
from typing import Any

from retrieval.catalog.records import Target
from retrieval.search.scope import Scope
from retrieval.sources.providers.function import function, offer


def offered(scope: Scope, targets: Iterable[Target]) -> dict[Target, dict[str, Any]]:
    """Each item's `name`, `description` and `parameters`. A target that the scope does not search is left out."""
    searched = {snapshot.tool.id: snapshot for snapshot in scope.snapshots}
    functions = {}
    for target in targets:
        if (snapshot := searched.get(target.tool_id)) and target.key in snapshot.positions:
            item = snapshot.entries[snapshot.positions[target.key]].item
            functions[target] = offer(item, scope.names.of_item(snapshot.tool, item)).function
    return functions


def present_functions(scope: Scope) -> list[dict[str, Any]]:
    """The always-present tools, in the scope's order, as functions without arguments."""
    return [
        function(scope.names.of_present(tool), tool.description or tool.name, {"type": "object", "properties": {}})
        for tool in scope.always_present
    ]
