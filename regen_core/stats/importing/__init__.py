"""Files of judgements, our own and other people's -> the table of judgements, or the results document."""

from regen_core.stats.importing.options import FIELDS, FORMATS, ImportOptions
from regen_core.stats.importing.reading import Imported, analyse_file, read_judgements

__all__ = ["FIELDS", "FORMATS", "ImportOptions", "Imported", "analyse_file", "read_judgements"]
