"""Which column holds the comments, and which others hold opinions too."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import median

from baobian.errors import InputError
from baobian.tables.detect import names
from baobian.tables.detect.profile import Profile, has, rank
from baobian.tables.own_words import says_nothing
from baobian.tables.parsing.cells import HAN, is_wording, share
from baobian.tables.parsing.ratings import parse_ratings
from baobian.tables.platform_wording import pattern

_SENTENCE = re.compile(r"\w{2}[，。！？]|[a-z][,.!?] ")
_MOST_CHOICES, _LONGEST_CHOICE = 12, 6


def find_comments(profile: Profile) -> str:
    """Return the one column of comments.

    Raises:
        InputError: If there is none, or several have a claim.
    """
    samples = profile.samples
    if len(samples) == 1 and _may_stand_alone(profile.columns[0], samples[profile.columns[0]]):
        return profile.columns[0]
    samples = {name: samples[name] for name in samples if name not in profile.inherited}
    titled = [name for name in samples if rank(name, "text") in (0, 1) and _is_open(profile, name)]
    wordy = [name for name in samples if _holds_free_text(profile, name)]
    asked = [name for name in wordy if has(name, "opinion") or names.is_question(name)]
    candidates = (
        profile.named([name for name in wordy if name in titled], "text")
        or _ticket_descriptions(profile)
        or _most_like_comments(profile, asked, wordy)
        or [name for name in titled if not samples[name] and profile.is_scalar(name)][:1]
        or [name for name in titled if rank(name, "text") == 0]
        or [name for name in wordy if not _asks_for_a_fact(name, _answers(samples[name]))]
        or [name for name in titled if not _are_no_remarks(samples[name])]
    )
    if not candidates:
        scalars = list(filter(profile.is_scalar, samples))
        raise InputError.of(
            "no_comment_column", file=profile.file_name, listing=profile.describe(scalars)
        )
    wordiness = {name: _wordiness(profile, name) for name in candidates}
    # People praise at length and complain in a few words, so length does not settle between those.
    rivals = [
        name
        for name in candidates
        if 2 * wordiness[name] >= max(wordiness.values())
        or (wordiness[name] and (name in asked or names.numbered(name)))
    ]
    if len(rivals) > 1:
        raise InputError.of(
            "several_comment_columns", file=profile.file_name, listing=profile.describe(rivals)
        )
    return rivals[0]


def other_opinions(profile: Profile, read: Collection[str]) -> list[str]:
    """Return the columns, besides those that are `read`, in which customers give opinions."""

    def holds_opinions(name: str) -> bool:
        cells = _answers(profile.samples[name])
        if name in profile.inherited:
            return has(name, "text") or has(name, "opinion")
        return len(set(cells)) > len(cells) / 2 and bool(
            has(name, "opinion") or names.numbered(name) or _are_sentences(cells)
        )

    known = {cell for name in read for cell in profile.samples[name]}
    return [
        name
        for name in profile.samples
        if name not in read
        and not has(name, "derived")
        and _holds_free_text(profile, name)
        and _wordiness(profile, name)
        and holds_opinions(name)
        and (has(name, "opinion") or share(profile.samples[name], known.__contains__) < 0.8)
    ]


def are_comments(cells: list[str]) -> bool:
    """Whether cells are words of people's own, and no ratings, names, places or set answers."""
    said = _answers(cells) or cells
    unrated = parse_ratings(said).stars.count(None)
    return (
        share(said, is_wording) >= 0.3 and unrated > 0.1 * len(said) and not _are_no_remarks(said)
    )


def _ticket_descriptions(profile: Profile) -> list[str]:
    if not any(has(name, "ticket") for name in profile.samples):
        return []
    return profile.named(profile.samples, "description", are_comments)


def _most_like_comments(profile: Profile, asked: list[str], wordy: list[str]) -> list[str]:
    """Return the open questions, beside any column whose name hints at comments."""
    hinted = [name for name in wordy if has(name, "text", "opinion") or names.numbered(name)]
    return [
        name
        for name in wordy
        if name in hinted or (name in asked and _are_sentences(_answers(profile.samples[name])))
    ]


def _may_stand_alone(name: str, cells: list[str]) -> bool:
    if rank(name, "text") in (0, 1):
        return True
    return not (has(name, "label", "personal") or _are_no_remarks(cells))


def _is_open(profile: Profile, name: str) -> bool:
    """Whether a column's name leaves it open that it holds comments."""
    if has(name, "personal", "follow_up", "added"):
        return False
    # A question may mention anything: 您对营业时间有什么建议.
    return (
        not has(name, "other")
        or has(name, "opinion")
        or (names.is_question(name) and _are_sentences(_answers(profile.samples[name])))
    )


def _holds_free_text(profile: Profile, name: str) -> bool:
    cells = profile.samples[name]
    return (
        _is_open(profile, name)
        and (has(name, "opinion") or not has(name, "label", "rating", "group"))
        and are_comments(cells)
        and (rank(name, "text") in (0, 1) or not _are_picked(name, _answers(cells)))
    )


def _asks_for_a_fact(name: str, cells: list[str]) -> bool:
    """Whether a question is answered in a word, such as a brand or a town."""
    return names.is_question(name) and median(map(len, cells or [""])) < _LONGEST_CHOICE


def _are_picked(name: str, cells: list[str]) -> bool:
    """Whether a few answers recur so steadily that they were picked from a list."""
    counts = Counter(cells)
    return (
        0 < len(counts) <= min(_MOST_CHOICES, len(cells) / 3)
        and share(cells, lambda cell: counts[cell] == 1) <= 0.1
        and (names.is_question(name) or median(map(len, counts)) < _LONGEST_CHOICE)
    )


def _are_no_remarks(cells: list[str]) -> bool:
    """Whether cells are people's names, places, set answers, a chat's sides, or figures."""
    if len(cells) < 2:
        return False
    person, place, choice, several = (
        share(cells, names.PATTERNS.pattern("cells", kind).fullmatch)
        for kind in ("person", "place", "choice", "several_choices")
    )
    sides = sum(share(cells, pattern("speakers", side).fullmatch) for side in ("customer", "shop"))
    is_set = max(choice, sides) > 0.9 or several > 0.2
    return max(person, place) > 0.7 or is_set or not any(map(is_wording, cells))


def _are_sentences(cells: Sequence[str]) -> bool:
    return share(cells, _SENTENCE.search) >= 0.3


def _answers(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if not says_nothing(cell)]


def _wordiness(profile: Profile, name: str) -> float:
    """Measure the fresh wording in a typical row: titles repeat, and replies follow a form."""
    cells, is_reply = profile.samples[name], names.PATTERNS.pattern("cells", "shop_voice").fullmatch
    fresh = {cell for cell in _answers(cells) if is_wording(cell) and not is_reply(cell)}
    letters = sum(len(cell) / 4 + len(HAN.findall(cell)) for cell in fresh)
    return letters / max(len(cells), 1) * profile.filled_share[name]
