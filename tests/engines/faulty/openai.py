from http import HTTPStatus

from ..plain import Engine
from .registry import TIME_OUT, fault


@fault("OAI-01")
class DoublesSlash(Engine):
    """Keeps the slash at the end of `base_url`."""

    def endpoint(self, model):
        return model.base_url + "/chat/completions"


@fault("OAI-01")
class SendsKeyWithoutBearer(Engine):
    """Leaves the word Bearer out."""

    def headers(self, model):
        return super().headers(model) | {"Authorization": model.api_key}


@fault("OAI-01")
class SendsOnlyLastMessage(Engine):
    """Sends the prompt without the conversation."""

    def payload(self, model, messages, schema):
        return super().payload(model, messages[-1:], schema)


@fault("OAI-01")
class ReadsLastChoice(Engine):
    """Takes the last choice for the reply."""

    def choose_choice(self, choices):
        return choices[-1]


@fault("OAI-02", shows_as=TIME_OUT)
class IgnoresTimeout(Engine):
    """Waits its own ten seconds, whatever `timeout` says."""

    def request_timeout(self, model):
        return 10


@fault("OAI-02")
class NoAnswerIsEmptyReply(Engine):
    """Returns an empty reply when no answer comes."""

    def request_failed(self, model, response):
        return "" if response.status is None else super().request_failed(model, response)


@fault("OAI-02")
class ErrorMessageIsReply(Engine):
    """Returns the provider's message as the reply for a status from 400 to 499."""

    def request_failed(self, model, response):
        if response.status in range(400, 500):
            return self.redact(model, self.provider_message(response))
        return super().request_failed(model, response)


@fault("OAI-03")
class NullContentIsEmptyReply(Engine):
    """Reads null content as an empty reply."""

    def content(self, model, reply):
        return reply.get("content") or ""


@fault("OAI-03")
class RefusalIsReply(Engine):
    """Returns a refusal's text as the reply."""

    def check_not_refused(self, model, reply):
        pass

    def content(self, model, reply):
        return reply.get("refusal") or super().content(model, reply)


@fault("OAI-03")
class NonJsonBodyIsReply(Engine):
    """Returns a body that is not JSON as the reply."""

    def read_completion(self, model, response):
        return super().read_completion(model, response) if response.body else response.text


@fault("OAI-04")
class AcceptsCutOffReply(Engine):
    """Does not look at `finish_reason`."""

    def check_finished(self, model, choice):
        pass


@fault("OAI-04")
class AcceptsCutOffReplyThatParses(Engine):
    """Heeds `finish_reason` only when the text does not end like complete JSON."""

    def check_finished(self, model, choice):
        if not (choice["message"].get("content") or "").endswith(("}", "]")):
            super().check_finished(model, choice)


@fault("OAI-05")
class RetriesOnceTooOften(Engine):
    """Makes one retry more than `max_retries`."""

    def retries(self, model):
        return model.max_retries + 1


@fault("OAI-05")
class TakesZeroRetriesForUnset(Engine):
    """Falls back on two retries for `max_retries=0`."""

    def retries(self, model):
        return model.max_retries or 2


@fault("OAI-06")
class RetriesOnly429(Engine):
    """Does not retry a server's error."""

    def is_temporary(self, response):
        return response.status == 429 and super().is_temporary(response)


@fault("OAI-06")
class IgnoresRetryAfter(Engine):
    """Retries at once, whatever Retry-After asks."""

    def seconds_asked(self, retry_after):
        return 0


@fault("OAI-06")
class IgnoresRetryAfterDate(Engine):
    """Reads Retry-After only as seconds."""

    def seconds_until(self, http_date):
        return 0


@fault("OAI-06")
class FailsOnUnreadableRetryAfter(Engine):
    """Gives up when Retry-After is neither seconds nor a date."""

    def seconds_until(self, http_date):
        if not http_date.endswith("GMT"):
            raise ValueError(f"unreadable Retry-After: {http_date}")
        return super().seconds_until(http_date)


@fault("OAI-06")
class RetryRepeatsPrompt(Engine):
    """Appends the prompt again for a retry."""

    def retry_payload(self, payload):
        return payload | {"messages": [*payload["messages"], payload["messages"][-1]]}


@fault("OAI-07")
class RetriesExhaustedQuota(Engine):
    """Retries every 429."""

    def is_temporary(self, response):
        return response.status == 429 or super().is_temporary(response)


@fault("OAI-07")
class RetriesNotFound(Engine):
    """Retries a 404."""

    def is_temporary(self, response):
        return response.status == 404 or super().is_temporary(response)


@fault("OAI-08")
class EchoesKey(Engine):
    """Repeats the provider's message with the key in it."""

    def redact(self, model, text):
        return text


@fault("OAI-08")
class OmitsProvidersMessage(Engine):
    """Reports only the status."""

    def provider_message(self, response):
        return "the request failed"


@fault("OAI-01")
class DecodesEachRead(Engine):
    """Decodes each piece of the body alone, which breaks a character that two pieces share."""

    def read_body(self, answer, deadline):
        if answer.chunked:
            return super().read_body(answer, deadline)
        return "".join(it.decode(errors="replace") for it in iter(lambda: answer.read(65536), b""))


@fault("OAI-01")
class SendsOnlyRecentMessages(Engine):
    """Sends no more than the last 256 messages."""

    def payload(self, model, messages, schema):
        return super().payload(model, messages[-256:], schema)


@fault("OAI-01")
class KeepsHeadersForEachUrl(Engine):
    """Uses the key of the first model that had this URL."""

    def headers(self, model):
        return vars(self).setdefault(model.base_url, super().headers(model))


@fault("OAI-02")
class KnowsOnlyRegisteredStatuses(Engine):
    """Takes an unregistered status below 500 for a success."""

    def request_failed(self, model, response):
        if response.status in set(range(400, 500)) - set(HTTPStatus):
            return self.read_completion(model, response)
        return super().request_failed(model, response)


@fault("OAI-03")
class SkipsChoiceWithoutContent(Engine):
    """Takes the first choice that has content."""

    def choose_choice(self, choices):
        return next((it for it in choices if it["message"]["content"] is not None), choices[0])


@fault("OAI-06")
class DoesNotRetryNotImplemented(Engine):
    """Does not retry a 501."""

    def is_temporary(self, response):
        return response.status != 501 and super().is_temporary(response)


@fault("OAI-06")
class SpendsRetriesOnce(Engine):
    """Never retries again once a query has used up its retries."""

    def chat(self, model, messages, schema):
        try:
            return super().chat(model, messages, schema)
        except self.LLMException:
            vars(self)[model.base_url] = "spent"
            raise

    def retries(self, model):
        return 0 if model.base_url in vars(self) else model.max_retries


@fault("OAI-06")
class RetryRepeatsInstructions(Engine):
    """Puts its system message in front again for a retry."""

    def payload(self, model, messages, schema):
        return super().payload(model, [{"role": "system", "content": "Help."}, *messages], schema)

    def retry_payload(self, payload):
        return payload | {"messages": [payload["messages"][0], *payload["messages"]]}


@fault("OAI-08")
class ClipsProvidersMessage(Engine):
    """Keeps only 200 characters of the provider's message."""

    def provider_message(self, response):
        return super().provider_message(response)[:200]
