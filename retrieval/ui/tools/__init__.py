"""Bringing tools in, and setting agents up."""
