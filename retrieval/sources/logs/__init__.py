"""Call logs and phrase lists in whatever shape they come: first as a grid, then as phrases."""
