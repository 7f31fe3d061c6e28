"""`regen bleu`"""

import json
from dataclasses import asdict
from unicodedata import is_normalized

import click

from regen_core.errors import InputError


@click.command("bleu")
@click.argument("hypotheses", metavar="HYP")
@click.argument("references", metavar="REF")
@click.option("--sentences", is_flag=True, help="Print each sentence's score as well.")
@click.option("--cased", is_flag=True, help="Tell capitals from small letters.")
@click.option(
    "--tokeniser",
    type=click.Choice(["13a", "intl", "zh", "char", "none"]),
    help="sacreBLEU's tokeniser.  [default: 13a; zh for Chinese; char for Japanese, Thai and the like]",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(
    hypotheses: str, references: str, sentences: bool, cased: bool, tokeniser: str | None, as_json: bool
) -> None:
    """Score the lines of HYP against the lines of REF with BLEU."""
    from regen_core.text.bleu import score_bleu
    from regen_core.text.files import read_lines

    outputs, originals = read_lines(hypotheses), read_lines(references)
    shared = min(len(outputs), len(originals))
    if any(map(str.strip, outputs[shared:] + originals[shared:])):
        cause = f"The file has {len(outputs):,} lines, but {references} has {len(originals):,}."
        mend = "Give each sentence a line in both files, blank if it has no output."
        raise InputError(cause, mend, hypotheses, shared + 1)
    outputs, originals = outputs[:shared], originals[:shared]
    if not originals:
        raise InputError("The file is empty.", "Give one sentence on each line.", references)
    if is_normalized("NFC", "\n".join(outputs)) != is_normalized("NFC", "\n".join(originals)):
        warning = "Only one file is in Unicode's form NFC, so words that look alike may not match."
        click.echo(f"Warning: {warning} Convert both to NFC.", err=True)
    score = score_bleu(outputs, originals, lowercase=not cased, tokeniser=tokeniser)
    if as_json:
        click.echo(json.dumps(asdict(score)))
        return
    if sentences:
        for value, text in zip(score.sentences, outputs, strict=True):
            click.echo(f"{value:5.1f}  {text}")
    click.echo(f"BLEU = {score.bleu:.1f}  ({score.signature})")
