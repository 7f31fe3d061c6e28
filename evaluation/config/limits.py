"""What a study may hold. docs/files.md lists these figures."""

from regen_core.text.limits import GIGABYTE, MEGABYTE, Limits

UPLOAD_BYTES = 2 * GIGABYTE
TEXTS = Limits(unpacked_bytes=300 * MEGABYTE, rows=1_000_000, line_characters=200_000)
TREES = Limits(unpacked_bytes=300 * MEGABYTE, rows=5_000_000)
CONFIGURATION = Limits(unpacked_bytes=5 * MEGABYTE, rows=100_000)
BUNDLE_BYTES = 10 * GIGABYTE
QUESTIONS = 20
MODEL_JUDGES = 20
PANEL = 200
SYSTEMS = 100
ZIP_FILES = 200
OUTPUTS = 5_000_000
COMPARISONS = 2_000_000
NAME_CHARACTERS = 200
