"""Rewording operations, and proving the change."""
