"""Records, the database that holds them, and its migrations."""
