"""Outside formats, in and out. This package knows only the records."""
