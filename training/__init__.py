"""The corpus and the trainer behind the adapters. None of it is installed."""
