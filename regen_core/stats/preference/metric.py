"""How far BLEU agrees with the judges, for whole systems and for single answers."""

import numpy as np

from regen_core.stats.common.design import Design
from regen_core.stats.common.figures import Row, ratio
from regen_core.stats.preference.table import Judgements

__all__ = ["compare_with_bleu"]


def compare_with_bleu(table: Judgements, design: Design, pairs: list[Row]) -> Row | None:
    """Compute Kendall's taus: (concordant - discordant) / all compared, without the judges' ties.

    BLEU's ties stay in the denominator, and count as half an agreement.
    """
    if not design.bleu and not design.sentence_bleu:
        return None
    systems = np.sign(
        [
            (design.bleu[row["b"]] - design.bleu[row["a"]]) * (row["b_wins"] - row["a_wins"])
            for row in pairs
            if row["a"] in design.bleu and row["b"] in design.bleu and row["a_wins"] != row["b_wins"]
        ]
    )
    scores = np.array(
        [
            [design.sentence_bleu.get(name, {}).get(item, np.nan) for item in table.items]
            for name in table.systems
        ]
    ).reshape(len(table.systems), len(table.items))
    gap = scores[table.second, table.item] - scores[table.first, table.item]
    answers = np.sign(gap * table.choice)[np.isfinite(gap) & (table.choice != 0)]
    return {
        "signature": design.bleu_signature or None,
        "pairs_agreeing": int(np.sum(systems > 0)),
        "pairs_compared": len(systems),
        "system_tau": ratio(systems.sum(), len(systems)),
        "concordant": int(np.sum(answers > 0)),
        "discordant": int(np.sum(answers < 0)),
        "metric_ties": int(np.sum(answers == 0)),
        "sentence_agreement": ratio(np.sum(answers + 1) / 2, len(answers)),
        "sentence_tau": ratio(answers.sum(), len(answers)),
    }
