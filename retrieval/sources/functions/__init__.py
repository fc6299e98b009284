"""Tools that are functions with names: MCP's, the model providers', and a spreadsheet's."""
