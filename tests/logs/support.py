"""What the tests of call logs share."""

import csv
import io


def as_csv(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


def suite_of(workspace, name="log"):
    agent = workspace.agents.named("airline")
    return agent, next(suite for suite in workspace.suites.of(agent.id) if suite.name == name)
