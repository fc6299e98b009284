"""How large a spec may be. The largest public ones are tens of MB, with thousands of operations."""

MAX_MEGABYTES = 64  # Of one file, and of an archive or a folder once unpacked.
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_FILES = 20_000
MAX_DEPTH = 200
MAX_VALUES = 4_000_000  # An alias counts as everything it stands for.
MAX_OPERATIONS = 25_000
MAX_KEY = 1_000
MAX_CHARACTERS_READ = 100_000_000  # Shared text counts once for each operation that refers to it.
DOWNLOAD_SECONDS = 60
