"""Talking to a language model: the prompts, the endpoint, and reading what comes back. The search uses none of it."""
