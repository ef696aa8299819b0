"""One request to a chat endpoint, for one JSON object, whoever made the endpoint."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

import openai

from baobian.analysis.llm.endpoint import LLM
from baobian.errors import InputError

RETRIES = 4  # of a rate limit or a server's error, with the library's backoff
# The last four turn thinking off for DeepSeek, DashScope, Ollama, and llama.cpp or vLLM. Most
# servers ignore what they do not know, and the others name it in their refusal.
_OPTIONS = {
    "response_format": {"type": "json_object"},
    "temperature": 0,
    "thinking": {"type": "disabled"},
    "enable_thinking": False,
    "reasoning_effort": "none",
    "chat_template_kwargs": {"enable_thinking": False},
}
# Ollama drops the start of a prompt that overflows, and says nothing. Then this goes unanswered.
_END = "over-and-out"
_OPENING = f'Answer with one json object and nothing else. Add "end": "{_END}" as its last key.\n\n'
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}


class BadReplyError(Exception):
    """A failure that a smaller request may not have."""


class Client:
    """It may be shared by threads. `usage` has the tokens in and out of each reply."""

    def __init__(self, llm: LLM) -> None:
        self._llm, self._options = llm, dict(_OPTIONS)
        self.usage: list[tuple[int, int]] = []
        transport = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=urlsplit(llm.url).hostname not in ("localhost", "127.0.0.1", "::1"),
            event_hooks={"request": [self._sign]},
        )
        self._openai = openai.OpenAI(
            base_url=llm.url,
            api_key="unused",
            timeout=openai.Timeout(llm.timeout, connect=10),
            max_retries=RETRIES,
            http_client=transport,
        )

    def close(self) -> None:
        self._openai.close()

    def ask(self, instructions: str, data: str) -> dict[str, Any]:
        """Raise `BadReplyError`, or `InputError` if no other request would fare better."""
        system, user = (x.encode(errors="replace").decode() for x in (instructions, data))
        body = self._post(
            [{"role": "system", "content": _OPENING + system}, {"role": "user", "content": user}]
        )
        try:
            reply = json.loads(body)
            used = reply.get("usage") or {}
            self.usage.append(
                (int(used.get("prompt_tokens", 0)), int(used.get("completion_tokens", 0)))
            )
            choice = reply["choices"][0]
            content = (choice["message"]["content"] or "").rpartition("</think>")[2]
            if choice.get("finish_reason") == "length":
                raise BadReplyError("the reply was cut off")
            answer, _ = json.JSONDecoder().raw_decode(content, content.index("{"))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise BadReplyError("the reply was blank, or not JSON") from None
        if answer.pop("end", None) != _END:
            raise BadReplyError("the start of the prompt was ignored: is the context too small?")
        return answer

    def _post(self, messages: list[dict[str, str]]) -> str:
        llm, options = self._llm, dict(self._options)
        try:
            body = {"model": llm.model, "messages": messages, **options}
            return self._openai.post("/chat/completions", cast_to=str, body=body)
        except openai.APIConnectionError as error:
            if "ReadTimeout" in repr(error.__cause__):
                raise BadReplyError(f"no reply came in {llm.timeout:g} seconds") from None
            cause = self._fit_to_show(str(error.__cause__ or error))
            raise InputError.of("llm_unreachable", url=llm.url, cause=cause) from None
        except openai.APIStatusError as error:
            status, said = error.status_code, error.response.text
        cause = self._fit_to_show(f"{status} {said}")
        if status == 402 or re.search("insufficient_quota|Arrearage", said):
            raise InputError.of("llm_balance", host=llm.host, cause=cause)
        if status in (401, 403):
            raise InputError.of("llm_key", host=llm.host, cause=cause)
        if status < 400 or status in (404, 405):
            raise InputError.of("llm_not_found", model=llm.model, url=llm.url, cause=cause)
        if status in (400, 422) and (refused := options.keys() & set(re.findall(r"\w+", said))):
            for name in refused:
                self._options.pop(name, None)
            return self._post(messages)
        raise BadReplyError(cause)

    def _sign(self, request: Any) -> None:
        """The library adds keys and headers from OPENAI_* variables, meant for another host."""
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        if self._llm.key:
            request.headers["Authorization"] = f"Bearer {self._llm.key}"

    def _fit_to_show(self, said: str) -> str:
        key = self._llm.key
        return " ".join((said.replace(key, "***") if key else said).split())[:300]
