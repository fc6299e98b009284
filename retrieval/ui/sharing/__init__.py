"""Showing the work to a room, and taking it away."""
