"""A study as files: its answers, results, datasheet, training data and archive."""

from evaluation.reports.exports.formats import (
    EXPORTS,
    WITH_ANSWERS,
    as_download,
    export_study,
    lacking_exports,
    list_plots,
)

__all__ = ["EXPORTS", "WITH_ANSWERS", "as_download", "export_study", "lacking_exports", "list_plots"]
