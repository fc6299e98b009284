"""Trying one phrase, or a suite of them."""
