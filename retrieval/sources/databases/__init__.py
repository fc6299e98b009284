"""A database's schema, and the questions that it could answer."""
