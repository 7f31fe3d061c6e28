"""One call to a model. The client is slow to import, so only a running job imports this module."""

from typing import Any

import openai

from evaluation.generation.model_judges.endpoints import Endpoint
from evaluation.generation.model_judges.prompts import Request, likely_tokens, read_reply, storable
from evaluation.models import ModelAnswer
from regen_core.errors import InputError
from regen_core.questions import Questionnaire

Outcome = ModelAnswer.Outcome

#: On 429, 5xx or a lost connection, the client backs off this often, for as long as Retry-After asks.
RETRIES = 8
SECONDS = 300
#: These blame the prompt, such as one that is too long. Any other failure would befall every call.
BAD_PROMPT = (400, 413, 422)
OWN_HEADERS = ("host", "accept", "content-", "user-agent", "x-stainless-")
CUT_SHORT = " It was cut short at the limit that reply_tokens sets."


def connect(endpoint: Endpoint) -> openai.OpenAI:
    """Return a client that sends no credentials but the endpoint's, and follows no redirect."""

    def keep_own_headers(request: Any) -> None:
        # The client adds others from the OPENAI_ variables, which are meant for another server.
        for name in [name for name in request.headers if not name.startswith(OWN_HEADERS)]:
            del request.headers[name]
        if endpoint.key:
            request.headers["Authorization"] = f"Bearer {endpoint.key}"

    return openai.OpenAI(
        base_url=endpoint.url,
        api_key="set by the hook",
        max_retries=RETRIES,
        timeout=openai.Timeout(SECONDS, connect=10),
        http_client=openai.DefaultHttpxClient(
            follow_redirects=False, event_hooks={"request": [keep_own_headers]}
        ),
    )


def ask(client: openai.OpenAI, endpoint: Endpoint, asked: Questionnaire, request: Request) -> ModelAnswer:
    """Return what came of a call, unsaved, or raise `InputError` if the endpoint cannot be used."""
    try:
        response = client.chat.completions.with_raw_response.create(**request)
    except openai.APIStatusError as error:
        reply = storable(endpoint.conceal(error.response.text))
        if error.status_code not in BAD_PROMPT:
            raise _explain(endpoint, error.status_code, reply) from None
        problem = f"The server answered {error.status_code}: {reply[:300]}"
        return ModelAnswer(request=request, reply=reply, outcome=Outcome.REJECTED, problem=problem)
    except openai.APIConnectionError:
        mend = "Check that it is running and that its address is right."
        raise InputError(f"The endpoint “{endpoint.name}” cannot be reached.", mend) from None
    try:
        completion = response.parse()
        choice = completion.choices[0]
        content, refusal = endpoint.conceal(choice.message.content or ""), choice.message.refusal
        tokens = int(getattr(completion.usage, "total_tokens", 0) or likely_tokens(request))
    except (ValueError, TypeError, AttributeError, LookupError):
        cause = f"The endpoint “{endpoint.name}” did not reply in the OpenAI chat protocol."
        raise InputError(cause, "Check its address, which most often ends in /v1.") from None
    answer = ModelAnswer(request=request, reply=storable(endpoint.conceal(response.text)), tokens=tokens)
    if refusal or choice.finish_reason == "content_filter":
        answer.outcome, answer.problem = Outcome.REFUSED, storable(endpoint.conceal(refusal or "Filtered."))
        return answer
    try:
        answer.values = read_reply(asked, content)
    except ValueError as error:
        answer.outcome = Outcome.UNREADABLE
        answer.problem = str(error) + CUT_SHORT * (choice.finish_reason == "length")
    return answer


def _explain(endpoint: Endpoint, status: int, reply: str) -> InputError:
    cause = f"The endpoint “{endpoint.name}” answered {status}"
    if status in (401, 403):
        # Its words are dropped, since some servers quote a part of the key.
        return InputError(
            f"{cause}.", f"Its operator should check REGEN_ENDPOINT_{endpoint.name.upper()}_KEY."
        )
    if status == 429 or status >= 500:
        return InputError(f"{cause}, and went on failing.", "Start it again later.")
    return InputError(f"{cause}: {reply[:300]}", "Check the model's name and the endpoint's address.")
