"""Encoders, the Chroma index, scoring, and the one search function."""
