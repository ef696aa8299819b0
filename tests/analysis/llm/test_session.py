"""Each maker's traps, from a stand-in on loopback."""

import json
import logging
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings, strategies as st

import baobian
from baobian.analysis.llm.session import Session, batches, sample
from baobian.errors import InputError, OutputError
from tests.chat_server import by_keywords, completion, serving

TEXTS = [f"第{number}单太慢了" for number in range(50)]
KEY = "sk-0123456789"


def ask(llm, texts=TEXTS):
    with Session(llm) as session:
        return session.ask_each("Read.", texts, lambda answer, text: answer["opinions"][0][2])


def refusal(status, message):
    return status, {"error": {"message": message}}


def when_large(reply):
    return lambda request: reply(request) if len(request.texts) > 8 else None


def without_its_start(request):
    """Ollama answers what is left of a prompt that overflowed, so anything it says may be wrong."""
    return completion(json.dumps({at: {"opinions": [["", "", "错"]]} for at in request.texts}))


TRAPS = {
    "deepseek, spaces": when_large(lambda request: completion("   ")),
    "dashscope, thinking without streaming": lambda request: (
        request.body.get("enable_thinking") is not False and refusal(400, "only in a stream")
    ),
    "ollama, silent overflow": when_large(without_its_start),
    "llama.cpp, overflow": when_large(lambda request: refusal(500, "context size exceeded")),
    "vllm, overflow": when_large(lambda request: refusal(400, "maximum context length")),
    "vllm, only reasoning": when_large(lambda request: completion(None, reasoning="{}")),
    "thinking aloud": lambda x: completion(f"<think>{{?}}</think>```json\n{by_keywords(x)}\n```"),
    "cut off": when_large(lambda request: completion(by_keywords(request)[:99], "length")),
    "no choices": when_large(lambda request: (200, {"choices": []})),
    "a page": when_large(lambda request: (200, "<html>")),
    "strict about fields": lambda request: (
        "thinking" in request.body and refusal(422, "Unexpected fields: {'thinking'}")
    ),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_every_comment_gets_its_own_answer_despite(endpoint, trap):
    llm, requests = endpoint(TRAPS[trap])
    assert ask(llm) == {text: text for text in TEXTS}
    assert requests[-1].body["response_format"] == {"type": "json_object"}
    assert "json" in requests[-1].system


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_asked_the_same_again(endpoint, status):
    refusals = [refusal(status, "busy")] * 2
    llm, requests = endpoint(lambda request: refusals and refusals.pop())
    assert len(ask(llm, TEXTS[:20])) == 20
    assert [len(request.texts) for request in requests] == [20] * 3


def test_a_refused_comment_costs_no_neighbour_its_answer(endpoint, caplog):
    refused = refusal(400, "data_inspection_failed")
    llm, _ = endpoint(lambda request: TEXTS[7] in request.texts.values() and refused)
    assert set(TEXTS) - ask(llm).keys() == {TEXTS[7]}
    assert "data_inspection_failed" in caplog.text


@pytest.mark.parametrize(
    ("status", "code"), [(401, "llm_key"), (402, "llm_balance"), (404, "llm_not_found")]
)
def test_what_no_retry_can_mend_stops_at_once_and_shows_no_key(endpoint, status, code):
    llm, requests = endpoint(lambda request: refusal(status, f"Not with {KEY}"), key=KEY)
    with pytest.raises(InputError, match=r"Not with \*\*\*") as caught:
        ask(llm, TEXTS[:5])
    assert (caught.value.code, len(requests)) == (code, 1)


def test_a_model_that_cannot_do_it_is_soon_given_up(endpoint):
    llm, requests = endpoint(lambda request: completion("好的"), workers=1)
    with pytest.raises(InputError, match="not JSON"):
        ask(llm, list(map(str, range(2000))))
    assert len(requests) == 1 + 5 + 10


def test_a_server_that_has_stopped_is_named(monkeypatch):
    monkeypatch.setattr("baobian.analysis.llm.client.RETRIES", 0)
    with serving(None) as (url, _):
        llm = baobian.LLM("stand-in", url)
    with pytest.raises(InputError, match=f"{url} cannot be reached"):
        ask(llm)


def test_comments_follow_no_redirect(endpoint):
    elsewhere, received = endpoint()
    llm, _ = endpoint(lambda request: (307, {}, ("Location", f"{elsewhere.url}/chat/completions")))
    with pytest.raises(InputError, match="307"):
        ask(llm)
    assert received == []


@pytest.mark.parametrize("key", [None, KEY])
def test_only_the_key_that_was_given_is_sent_and_it_is_never_kept(
    endpoint, monkeypatch, tmp_path, caplog, key
):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: foreign\nAuthorization: foreign")
    caplog.set_level(logging.DEBUG)
    llm, requests = endpoint(key=key, cache=tmp_path / "cache")
    ask(llm)
    assert "foreign" not in str(requests)
    assert requests[0].headers.get("Authorization") == (key and f"Bearer {key}")
    assert KEY not in f"{llm} {caplog.text} {llm.cache.read_bytes()}"
    assert "used 200 tokens in and 20 out" in caplog.text


def test_a_run_that_was_cut_off_resumes(endpoint, tmp_path):
    options = {"cache": tmp_path / "new/cache", "workers": 1}
    broke, _ = endpoint(lambda x: TEXTS[45] in x.texts.values() and refusal(402, ""), **options)
    with pytest.raises(InputError):
        ask(broke)
    llm, requests = endpoint(**options)
    assert len(ask(llm)) == 50
    assert [list(request.texts.values()) for request in requests] == [TEXTS[40:]]
    ask(replace(llm, model="another"))
    assert len(requests) == 3


def test_a_file_that_is_no_cache_is_named_and_kept(endpoint, tmp_path):
    (path := tmp_path / "notes").write_text("mine" * 99, "utf-8")
    with pytest.raises(OutputError, match=re.escape(str(path))):
        ask(endpoint(cache=path)[0])
    assert path.read_text("utf-8") == "mine" * 99


@pytest.mark.parametrize(
    "url", ["", "localhost:1/v1", "ftp://a", "http://me:secret@a", "http://a?secret", "http://a:b"]
)
def test_an_address_is_checked_and_not_repeated(url):
    with pytest.raises(InputError, match="base address") as caught:
        baobian.LLM("model", url)
    assert "secret" not in str(caught.value)


@settings(max_examples=30, derandomize=True)
@given(st.lists(st.text(max_size=9)), st.integers(1, 5), st.integers(0, 20))
def test_batches_keep_every_text_and_their_limits(texts, most, characters):
    found = list(batches(texts, most, characters))
    assert [text for batch in found for text in batch] == texts
    assert all(len(x) == 1 or (len(x) <= most and len("".join(x)) <= characters) for x in found)


def test_a_sample_is_fair_to_repeats_and_mostly_the_same_in_a_longer_export():
    texts = [*map(str, range(1000)), *["好评"] * 1000]
    drawn = list(sample(dict(enumerate(texts)), 400).values())
    assert 170 < drawn.count("好评") < 230
    later = sample(dict(enumerate([*map(str, range(1000, 1100)), *texts[::-1]])), 400)
    assert all(text in drawn or int(text) >= 1000 for text in later.values())
