"""A model that speaks OpenAI's chat completions protocol."""

import asyncio
import calendar
import json
import math
import time
import urllib.request
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime

BACK_OFF = 0.005
LONGEST_WAIT = 60


@dataclass(frozen=True)
class Response:
    status: int | None  # None when no answer came
    text: str
    retry_after: str | None = None

    @property
    def body(self):
        try:
            parsed = json.loads(self.text)
        except ValueError:
            return {}
        return parsed if isinstance(parsed, dict) else {}

    @property
    def error(self):
        error = self.body.get("error") or {}
        return error if isinstance(error, dict) else {"message": str(error)}


@dataclass(frozen=True)
class OpenAIModel:
    engine: object
    base_url: str
    api_key: str = field(repr=False)
    name: str
    timeout: float
    max_retries: int

    def complete(self, messages, *, schema=None):
        return self.engine.chat(self, messages, schema)

    async def acomplete(self, messages, *, schema=None):
        return await asyncio.to_thread(self.complete, messages, schema=schema)


def direct_opener():
    """With no handler for proxies, redirects or error statuses."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    return opener


class OpenAI:
    def openai_model(self, *, base_url, api_key, model, timeout=60, max_retries=2):
        return OpenAIModel(self, base_url, api_key, model, timeout, max_retries)

    def chat(self, model, messages, schema):
        payload = self.payload(model, messages, schema)
        response = self.post(model, payload)
        for _ in range(self.retries(model)):
            if not self.is_temporary(response) or not self.wait_for_retry(response):
                break
            response = self.post(model, self.retry_payload(payload))
        if response.status != 200:
            return self.request_failed(model, response)
        return self.read_completion(model, response)

    def endpoint(self, model):
        return model.base_url.rstrip("/") + "/chat/completions"

    def headers(self, model):
        return {"Authorization": f"Bearer {model.api_key}", "Content-Type": "application/json"}

    def payload(self, model, messages, schema):
        return {"model": model.name, "messages": [dict(one) for one in messages]}

    def retry_payload(self, payload):
        return payload

    def request_timeout(self, model):
        return model.timeout

    def post(self, model, payload):
        timeout = self.request_timeout(model)
        deadline = time.monotonic() + timeout
        data = json.dumps(payload).encode()
        try:
            request = urllib.request.Request(self.endpoint(model), data, self.headers(model))
            with direct_opener().open(request, timeout=timeout) as answer:
                text = self.read_body(answer, deadline)
                return Response(answer.status, text, answer.headers.get("Retry-After"))
        except Exception as error:
            return Response(None, repr(error))

    def read_body(self, answer, deadline):
        # The socket's timeout alone would let a trickling answer go on for ever.
        body = b""
        while chunk := answer.read1():
            body += chunk
            if time.monotonic() > deadline:
                raise TimeoutError("the answer took too long")
        if answer.length:
            raise ConnectionError("the answer broke off")
        return body.decode(errors="replace")

    def retries(self, model):
        return model.max_retries

    def is_temporary(self, response):
        if response.status == 429:
            return response.error.get("type") != "insufficient_quota"
        return response.status is None or response.status >= 500

    def wait_for_retry(self, response):
        """Says whether the retry is worth making."""
        asked = self.seconds_asked(response.retry_after) if response.retry_after else 0
        if asked > self.longest_wait():
            return False
        time.sleep(max(asked, 0) + BACK_OFF)
        return True

    def longest_wait(self):
        return LONGEST_WAIT

    def seconds_asked(self, retry_after):
        try:
            seconds = float(retry_after)
        except ValueError:
            return self.seconds_until(retry_after)
        return seconds if math.isfinite(seconds) else 0

    def seconds_until(self, http_date):
        try:
            moment = parsedate_to_datetime(http_date)
        except ValueError:
            return 0
        return calendar.timegm(moment.utctimetuple()) - time.time()

    def request_failed(self, model, response):
        reason = f"status {response.status}" if response.status else "no answer"
        raise self.provider_error(model, f"{reason}: {self.provider_message(response)}")

    def provider_message(self, response):
        return response.error.get("message") or response.text

    def provider_error(self, model, text):
        return self.error(self.LLMException, self.redact(model, str(text)))

    def redact(self, model, text):
        return text.replace(model.api_key, "[key]") if model.api_key else text

    def read_completion(self, model, response):
        choices = response.body.get("choices")
        if response.error or not choices:
            raise self.provider_error(model, f"no completion: {self.provider_message(response)}")
        choice = self.choose_choice(choices)
        self.check_finished(model, choice)
        self.check_not_refused(model, choice["message"])
        return self.content(model, choice["message"])

    def choose_choice(self, choices):
        return choices[0]

    def check_finished(self, model, choice):
        if choice.get("finish_reason") in ("length", "content_filter"):
            raise self.provider_error(model, f"the reply was cut off: {choice['finish_reason']}")

    def check_not_refused(self, model, reply):
        if reply.get("refusal"):
            raise self.provider_error(model, f"the model refused: {reply['refusal']}")

    def content(self, model, reply):
        if reply.get("content") is None:
            raise self.provider_error(model, "the reply has no content")
        return reply["content"]
