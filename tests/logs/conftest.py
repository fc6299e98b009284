import pytest


@pytest.fixture
def add(cli, file, workspace):
    return lambda content, *more: cli(
        "suite", "add", file(content), "--agent", "airline", "--suite", "log", "--json", *more
    )


@pytest.fixture
def shown(cli):
    return lambda: cli("suite", "show", "--agent", "airline", "--suite", "log", "--json").json["phrases"]
