"""Work that spans the catalog, the sources and the search."""
