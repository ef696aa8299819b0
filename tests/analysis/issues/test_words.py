"""The syntax of a codebook's `words`."""

import pandas as pd

from baobian.analysis.issues.words import find_words, parse_words


def found_in(words, *comments):
    """Return the name of each of `words` that the comments have, in their order."""
    phrases = [x for at, text in enumerate(words.values()) for x in parse_words(text, at)]
    hits, _ = find_words(phrases, pd.DataFrame({"row": range(len(comments)), "text": comments}))
    return [list(words)[hit.phrase.entry] for hit in hits]


def test_the_longest_phrase_wins_and_may_mean_nothing():
    words = {"服务": "服务 ~服务区", "网络": "服务器"}
    assert found_in(words, "服务差", "服务器差", "服务区差") == ["服务", "网络"]


def test_a_star_spans_a_few_characters_but_no_denial():
    comments = "送得也太慢", "送得不慢", "送的礼物我要留着以后慢慢吃"
    assert found_in({"慢": "送*慢"}, *comments) == ["慢"]


def test_a_scope_applies_to_comments_that_use_its_words_or_to_a_file_full_of_them():
    words = {"口味": "味道", "异味": "[酒店]\n味道"}
    assert found_in(words, "", "酒店有味道", "味道差") == ["异味", "口味"]
    assert found_in(words, *["酒店"] * 3, "味道差") == ["异味"]
