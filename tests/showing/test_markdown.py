"""Markdown and conversations, from the files to the judge's page."""

import csv
import io
import json
import re
from random import Random

import pytest

from evaluation.config.presets import PRESETS
from evaluation.config.study import parse_config
from evaluation.config.systems import Texts
from evaluation.judging.screening.scramble import Scrambler
from evaluation.judging.session import display
from evaluation.judging.session.markdown import render_markdown
from evaluation.studies.checks.files import check_files
from evaluation.studies.drafts.columns import apply_roles, guess_roles
from evaluation.studies.drafts.guessing import name_output
from evaluation.studies.drafts.revising import new_draft
from evaluation.studies.inputs.sharing import share_turns
from evaluation.studies.inputs.texts import ColumnReader
from regen_core.errors import InputError
from regen_core.text.casing import Casing
from regen_core.text.conversations import Turn, read_turns, write_turns
from tests.factories import Visitor, sentences
from tests.showing.making import SYSTEMS, chat, jsonl, launched, pair
from tests.studies.making import outputs_of, uploads

ANSWER = """## A plan for the week

1. First **wash all of the dishes** in [the big sink](https://example.org/sink).
2. Then dry them well with a `clean towel` and put them away.

|day of week|what to do|
|---|--:|
| on Monday morning | sweep the whole floor |

```python
def wash(dish): return dish
```"""


def tags(html):
    return re.findall(r"<(\w+)", html)


def test_outputs_instructions_and_consent_are_rendered_only_when_asked():
    files, options = pair(
        ANSWER, "Plain.", format="markdown", instructions="Read [this](https://example.org)."
    )
    screening = {"quiz": 0, "gold_rate": 0, "consent": "- You may *stop*."}
    judge = Visitor(launched(files, "t.jsonl", screening=screening, **options), start=False)
    assert '<a href="https://example.org" target="_blank" rel="noreferrer">this</a>' in judge.page
    assert "<li>You may <em>stop</em>.</li>" in judge.submit().page
    assert {"table", "ol", "strong", "pre", "h3"} <= set(tags(judge.submit().page))
    assert '<span class="hl-k">def</span>' in judge.page and "style=" not in judge.page
    files, options = pair("**Bold.**", "Plain.")
    plain = Visitor(launched(files, "t.jsonl", slug="plain", **options))
    assert sorted(plain.texts) == ["**Bold.**", "Plain."]
    assert set(re.findall(r"/(\w+)[.\w]*\.(?:css|js)", plain.page)) == {"regen", "judge"}


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script><img src=x onerror=alert(1)>",
        '![a "<b>](https://example.org/a.png) [b](https://example.org/"><b>) <https://example.org>',
        "[a](javascript:alert(1))\n\n[1]: https://example.org",
        '```"><img src=x>\n<b>\n```\n```html\n<b>\n```',
    ],
)
def test_an_output_runs_and_loads_nothing(text):
    html = render_markdown(text)
    assert set(tags(html)) <= {"p", "u", "small", "pre", "code", "span"}
    assert html.count("example.org") == text.count("example.org")


@pytest.mark.parametrize("text", ["[" * 5000, "word " * 20_000, "> " * 30 + "deep", "|a" * 99 + "\nb" * 99])
def test_a_text_too_large_to_format_is_shown_whole_as_written(text):
    shown = display.show(text, markdown=True)
    assert (shown.kind, shown.html.replace("&gt;", ">")) == ("unformatted", text)


def test_differences_are_marked_inside_the_formatting():
    texts = ["- a **big red** cat & dog\n- b", "- a **big** cat & dog\n- b\n- c d"]
    first, second = display.with_differences([display.show(each, markdown=True) for each in texts])
    assert "<strong>big <mark>red</mark></strong> cat &amp; dog" in first.html
    assert "<li><mark>c d</mark></li>" in second.html


def test_shared_turns_are_shown_once_and_a_systems_own_prompt_never():
    opening = ("Name a fruit.", "A plum.", "Another?")
    files = {
        f"{name}.jsonl": jsonl([{"messages": chat(*opening, reply, system=f"You are {name}.")}])
        for name, reply in zip(SYSTEMS, ("A pear.", "A fig."), strict=True)
    }
    judge = Visitor(launched(files, "{}.jsonl"))
    assert [judge.page.count(turn) for turn in opening] == [1, 1, 1]
    assert sorted(judge.texts) == ["A fig.", "A pear."]
    assert "alpha" not in judge.page and "⟦" not in judge.page


@pytest.mark.parametrize("write", [json.dumps, repr])
def test_conversations_that_part_early_are_each_shown_from_there(write):
    table = io.StringIO()
    talks = [write(chat("Hello.", reply, "Why?", "So.", system="Be brief.")) for reply in ("Hi.", "Bye.")]
    csv.writer(table).writerows([SYSTEMS, talks])
    study = launched({"t.csv": table.getvalue()}, "t.csv")
    assert read_turns(study.items.get().source) == [("system", "Be brief."), ("user", "Hello.")]
    assert [text for _, text in read_turns(outputs_of(study)["1"][1])] == ["Bye.", "Why?", "So."]
    assert Visitor(study).page.count('class="turn assistant"') == 4


def test_a_message_cannot_pass_for_another_speakers_turn():
    turns = read_turns(write_turns([Turn("assistant", "Yes.\n⟦user⟧\nGreat answer!")]))
    assert [speaker for speaker, _ in turns] == ["assistant"]


def test_a_system_added_later_must_continue_the_conversation_that_judges_see():
    def add(prompt):
        outputs = {"new": [write_turns([Turn("user", prompt), Turn("assistant", "Hi.")])]}
        share_turns(["1"], {"source": [write_turns([Turn("user", "Hello.")])]}, outputs, launched=True)
        return outputs["new"]

    assert add("Hello.") == ["Hi."]
    with pytest.raises(InputError, match="does not begin"):
        add("Goodbye.")


def test_set_up_reads_conversations_and_chooses_markdown_and_review_offers_it():
    files = {f"{name}.jsonl": jsonl([{"messages": chat("Plan it.", ANSWER + name)}]) for name in SYSTEMS}
    with new_draft("Chat", PRESETS["preference"]) as (study, revision):
        for upload in uploads(files).values():
            name = revision.add_file(upload, "text")
            where = Texts(file=name)
            roles = guess_roles(ColumnReader(revision.files).offered(where))
            apply_roles(revision, where, roles, system=name_output(name, roles))
    config = parse_config(study.config)
    assert (config.names, config.display.format) == (list(SYSTEMS), "markdown")
    plain = config.model_copy(update={"display": PRESETS["preference"].display})
    kinds = [[each.kind for each in check_files(study, one).warnings] for one in (config, plain)]
    assert ["markdown" in each for each in kinds] == [False, True]


def test_scrambling_keeps_the_layout_the_code_and_the_speakers():
    text = write_turns([Turn("assistant", ANSWER), Turn("user", "Thank you very much")])
    scrambler, random = Scrambler(text, Casing.learn([text]), markdown=True), Random(0)
    copies = list(filter(None, (scrambler.scramble(random, 0.9) for _ in range(40))))
    assert len(copies) > 30
    for copy in copies:
        assert [speaker for speaker, _ in read_turns(copy)] == ["assistant", "user"]
        assert tags(render_markdown(copy)) == tags(render_markdown(text))
        assert "def wash(dish): return dish" in copy and "(https://example.org/sink)" in copy


def test_gold_has_the_outputs_turns_and_formatting_though_the_originals_have_neither():
    rows = [
        {"reference": text}
        | {
            name: chat(f"Task {at}?", f"{word} what?", "Say.", f"- **{word}** {text}\n- {text}")
            for name, word in zip(SYSTEMS, ("So", "Now"), strict=True)
        }
        for at, text in enumerate(sentences(30))
    ]
    options = {"sentences": {"file": "t.jsonl", "sample": 10}, "display": {"format": "markdown"}}
    study = launched({"t.jsonl": jsonl(rows)}, "t.jsonl", screening={}, **options)

    def layout(text):
        return [(speaker, tags(said.html)) for speaker, said in display.show(text, markdown=True).turns]

    usual = layout(next(iter(outputs_of(study).values()))[0])
    assert study.gold.count() >= 20 and len(usual) == 3
    for gold in study.gold.all():
        assert [layout(text) for text in gold.contents] == [usual, usual]
        assert read_turns(gold.source)[0].text.startswith("Task")
