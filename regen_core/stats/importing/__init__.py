"""Files of judgements, our own and other people's -> tables of observations, or the results document.

A file is parsed into a frame (`loading`), brought to one answer a row (`layout`), and given a column for each
field (`rows`). Its unused columns are checked (`unused`), and its answers decoded (`decoding`).
"""

from regen_core.stats.importing.options import FIELDS, FORMATS, ImportOptions
from regen_core.stats.importing.reading import Imported, analyse_file, read_judgements

__all__ = ["FIELDS", "FORMATS", "ImportOptions", "Imported", "analyse_file", "read_judgements"]
