"""The questionnaires that New study and the editor start from. Add one here, and both offer it."""

from typing import Any

from regen_core.questions import AnyQuestion, Display, Section


class Preset(Section):
    """`goal` answers "What do you want to find out?", and `title` says what judges do."""

    goal: str
    title: str
    questions: list[AnyQuestion]
    display: Display = Display()


DEFAULT = "fluency"
_REASON = {"key": "reason", "kind": "text", "text": "Why? A few words are enough."}
_ERRORS = {"key": "errors", "kind": "spans", "text": "Mark each error in the translation."}
_TRANSLATION = {"show_source": True, "noun": "Translation", "item_noun": "segment"}
_PRESETS: dict[str, dict[str, Any]] = {
    "fluency": {
        "goal": "Which of my systems is more fluent",
        "title": "Fluency: pick one of two",
        "questions": [{"key": "choice", "kind": "preference", "preset": "fluency"}],
    },
    "adequacy": {
        "goal": "Which keeps the meaning better",
        "title": "Adequacy: pick one of two, given the source",
        "questions": [{"key": "choice", "kind": "preference", "preset": "adequacy"}],
        "display": {"show_source": True},
    },
    "preference": {
        "goal": "Which of my systems people prefer",
        "title": "Preference: pick one of two",
        "questions": [{"key": "choice", "kind": "preference", "preset": "preference"}],
    },
    "chatbots": {
        "goal": "Which chatbot answers better, and why",
        "title": "Graded preference, with a reason",
        "questions": [
            {
                "key": "choice",
                "kind": "preference",
                "text": "Which response is better?",
                "first": "Response 1 is better",
                "second": "Response 2 is better",
                "grades": 5,
                "both_bad": True,
            },
            _REASON,
        ],
        "display": {"show_source": True, "noun": "Response", "item_noun": "prompt", "format": "markdown"},
    },
    "ratings": {
        "goal": "How good each is on my criteria",
        "title": "Ratings from 1 to 5: fluency and adequacy",
        "questions": [
            {
                "key": "fluency",
                "kind": "rating",
                "text": "How fluent is the text?",
                "labels": ["Unreadable", "Disfluent", "Passable", "Good", "Flawless"],
            },
            {
                "key": "adequacy",
                "kind": "rating",
                "text": "How much of the source's meaning does it convey?",
                "labels": ["None", "Little", "Much", "Most", "All"],
            },
        ],
        "display": {"show_source": True},
    },
    "slider": {
        "goal": "How good each is, as one score",
        "title": "A slider from 0 to 100",
        "questions": [
            {
                "key": "quality",
                "kind": "rating",
                "text": "How good is this text overall?",
                "scale": [0, 100],
                "labels": ["Very poor", "Excellent"],
            }
        ],
    },
    "ranking": {
        "goal": "The order of my systems",
        "title": "A ranking of up to seven",
        "questions": [{"key": "rank", "kind": "ranking", "text": "Rank the texts. 1 is the best."}],
    },
    "best_worst": {
        "goal": "The order of many systems, quickly",
        "title": "The best and the worst of four",
        "questions": [
            {
                "key": "rank",
                "kind": "ranking",
                "text": "Which text is the best, and which is the worst?",
                "best_worst": True,
            }
        ],
    },
    "labels": {
        "goal": "What kinds of mistake each makes",
        "title": "Labels from a list",
        "questions": [
            {
                "key": "problems",
                "kind": "label",
                "text": "Which problems does the text have?",
                "options": ["Bad grammar", "Wrong words", "Repetition", "Makes no sense"],
                "several": True,
            }
        ],
    },
    "esa": {
        "goal": "Where each translation goes wrong, and how badly",
        "title": "Error spans and a score (ESA)",
        "questions": [
            _ERRORS,
            {
                "key": "score",
                "kind": "rating",
                "text": "How good is the translation overall?",
                "scale": [0, 100],
                "labels": [
                    "No meaning preserved",
                    "Some meaning preserved",
                    "Most meaning preserved",
                    "Perfect",
                ],
            },
        ],
        "display": _TRANSLATION,
    },
    "mqm": {
        "goal": "What kinds of error each translation has",
        "title": "Error spans with categories (MQM)",
        "questions": [
            _ERRORS
            | {
                "categories": [
                    "Accuracy/Mistranslation",
                    "Accuracy/Addition",
                    "Accuracy/Omission",
                    "Accuracy/Untranslated text",
                    "Fluency/Grammar",
                    "Fluency/Spelling",
                    "Fluency/Punctuation",
                    "Fluency/Register",
                    "Fluency/Inconsistency",
                    "Terminology",
                    "Style",
                    "Locale convention",
                    "Other",
                    "Source error",
                    "Non-translation",
                ]
            }
        ],
        "display": _TRANSLATION,
    },
    "listening": {
        "goal": "Which of my systems sounds better",
        "title": "Audio A/B: pick one of two clips",
        "questions": [
            {
                "key": "choice",
                "kind": "preference",
                "text": "Which clip sounds more natural?",
                "first": "Clip 1 is more natural",
                "second": "Clip 2 is more natural",
                "tie": "They are equally natural",
            }
        ],
        "display": {"format": "audio", "noun": "Clip", "item_noun": "utterance"},
    },
    "mos": {
        "goal": "How good each sounds, as a mean opinion score",
        "title": "MOS: rate each clip from 1 to 5",
        "questions": [
            {
                "key": "quality",
                "kind": "rating",
                "text": "How would you rate the quality of the speech?",
                "labels": ["Bad", "Poor", "Fair", "Good", "Excellent"],
            }
        ],
        "display": {"format": "audio", "noun": "Clip", "item_noun": "utterance"},
    },
    "images": {
        "goal": "Which of my systems makes better images",
        "title": "Image A/B: pick one of two images",
        "questions": [
            {
                "key": "choice",
                "kind": "preference",
                "text": "Which image is better?",
                "first": "Image 1 is better",
                "second": "Image 2 is better",
                "tie": "They are equally good",
            }
        ],
        "display": {"format": "image", "noun": "Image", "item_noun": "prompt"},
    },
    "post_editing": {
        "goal": "How people would correct each output",
        "title": "Post-editing",
        "questions": [
            {
                "key": "edit",
                "kind": "text",
                "text": "Correct the text, changing as little as you can.",
                "post_edit": True,
            }
        ],
    },
    "word_order": {
        "goal": "How well people order words, beside my systems",
        "title": "Word order: build a sentence from its shuffled words",
        "questions": [
            {"key": "order", "kind": "word_order", "text": "Put the words in order to make a sentence."}
        ],
    },
}
PRESETS = {name: Preset(**preset) for name, preset in _PRESETS.items()}
