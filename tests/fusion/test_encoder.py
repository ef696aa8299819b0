"""The real MiniLM shows that an encoder helps. A tiny random one does for all the rest."""

import copy
import importlib.metadata
import importlib.util
import json
import logging
import os
import pickle
import re
import shutil
import socket
import subprocess
import sys
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import baobian
from baobian import CommentClassifier, CommentTagger
from baobian._utils import progress
from baobian._utils.memo import embedding_once, time_without_memo
from baobian.errors import InputError, MissingExtraError, ModelFileError
from baobian.fusion import embedding, encoder_files
from tests.released.answers import read
from tests.released.record import HERE, MINILM, PROBES
from tests.shared import corpus, missing

COMMIT = "c0ffee" + "0" * 34


@pytest.fixture(scope="module")
def extra(tmp_path_factory):
    if not importlib.util.find_spec("sentence_transformers"):
        missing('needs the encoder extra: pip install ".[encoder]"')
    with pytest.MonkeyPatch.context() as patch:
        import huggingface_hub.constants  # noqa: F401 - it settles on the user's own cache first

        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("BAOBIAN_ENCODER", raising=False)
        yield


@pytest.fixture(scope="module")
def rows():
    return corpus("takeaway").sample(1200, random_state=0).reset_index(drop=True)


def write_encoder(folder, texts, seed=0):
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(texts)))]
    torch.manual_seed(seed)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 1}
    plain = folder.with_name(f"{folder.name}-plain")
    BertModel(BertConfig(vocab_size=len(words), num_hidden_layers=1, **sizes)).save_pretrained(
        plain
    )
    vocabulary = {word: number for number, word in enumerate(words)}
    BertTokenizer(vocabulary, model_max_length=32).save_pretrained(plain)
    SentenceTransformer(str(plain), local_files_only=True).save(
        str(folder), create_model_card=False
    )
    return folder


@pytest.fixture(scope="module")
def tiny(extra, rows, tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoders") / "tiny", rows.text)


@pytest.fixture(scope="module")
def fitted(tiny, rows):
    return CommentClassifier(encoder=tiny, encoder_share=0.3).fit(rows.text[:600], rows.label[:600])


@pytest.fixture
def model(fitted, tiny):
    fitted.find_encoder(tiny)
    return copy.copy(fitted)


@pytest.fixture
def embedded(monkeypatch):
    """Count how often each text is given to an encoder."""
    counts, encode = Counter(), embedding._encode

    def counted(folder, digest, texts):
        counts.update(text for text in texts if text != embedding._PROBE)
        return encode(folder, digest, texts)

    monkeypatch.setattr(embedding, "_encode", counted)
    return counts


@pytest.fixture
def new_machine(extra, monkeypatch, tmp_path):
    """Return a function that empties every cache, and fail on any use of the network."""
    attempts = []

    def refuse(*address):
        attempts.append(address)
        raise OSError("no network")

    def move():
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "cache/hub"))
        monkeypatch.setattr(embedding, "_open_folders", {})

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield move
    assert not attempts


@pytest.fixture
def hub(tiny, monkeypatch):
    """Stand in for a hub that has the tiny encoder, and list the revisions that it is asked for."""
    asked = []

    def snapshot_download(name, *, revision, cache_dir, allow_patterns, ignore_patterns):
        asked.append(revision)
        folder = os.path.join(cache_dir, f"models--{name.replace('/', '--')}", "snapshots", COMMIT)  # noqa: PTH118
        return str(shutil.copytree(tiny, folder, dirs_exist_ok=True))

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    return asked


def refusal(call, *arguments, **keywords):
    with pytest.raises(InputError) as caught:
        call(*arguments, **keywords)
    return caught.value.code


def edited(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in members["model.json"]
    members["model.json"] = members["model.json"].replace(old.encode(), new.encode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_the_real_encoder_helps_with_few_labels_and_its_revision_is_stored(extra, tmp_path):
    short = corpus("emotion").query("text.str.len() < 25", engine="python")
    train, test = (part := short.sample(600, random_state=0))[:200], part[200:]
    CommentClassifier(encoder=MINILM).fit(train.text, train.label).save(tmp_path / "m")
    model = baobian.load(tmp_path / "m")
    assert model.card_["encoder"] == {"name": MINILM, "revision": model.encoder.revision}
    assert model.find_encoder()[str(model.encoder)].name == model.encoder.revision
    with embedding_once():
        without, cascade, full = (
            model.set_params(encoder_share=share).score(test.text, test.label)
            for share in (0, 0.4, 1)
        )
    assert full > without + 0.02 and cascade > without + 0.01
    alone = np.vstack([model.predict_proba([text]) for text in test.text[:5]])
    np.testing.assert_allclose(alone, model.predict_proba(test.text[:20])[:5], atol=1e-4)


def test_a_released_model_asks_its_encoder_as_it_did(extra):
    model = baobian.load(HERE / "format-2/encoder.baobian").set_params(encoder_share=1)
    model.find_encoder(download=True)
    expected = read(HERE / "format-2/encoder.json")["probabilities"]
    np.testing.assert_allclose(model.predict_proba(PROBES), expected, atol=1e-3)


def test_a_share_of_nothing_is_the_default_model_and_needs_no_encoder(model, rows, new_machine):
    new_machine()
    default = CommentClassifier().fit(rows.text[:600], rows.label[:600])
    probabilities = model.set_params(encoder_share=0).predict_proba(rows.text)
    np.testing.assert_array_equal(probabilities, default.predict_proba(rows.text))


@pytest.mark.parametrize(("given", "share"), [(None, 0.3), (0.1, 0.1), (0.6, 0.6), (1, 1)])
def test_the_encoder_is_asked_about_the_most_doubtful_share(model, rows, embedded, given, share):
    texts = rows.text[600:].to_numpy()
    confidence = model.set_params(encoder_share=0).predict_proba(texts).max(axis=1)
    model.set_params(encoder_share=given).predict(texts)
    asked = np.array([text in embedded for text in texts])
    assert asked.mean() == pytest.approx(share, abs=0.08)
    assert confidence[asked].max() <= confidence[~asked].min(initial=1)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(picks=st.lists(st.integers(600, 699), max_size=50), odd=st.text(st.characters(), max_size=9))
def test_an_answer_does_not_depend_on_its_batch(fitted, rows, picks, odd):
    together = fitted.predict_proba(rows.text[600:700])[np.array(picks, int) - 600]
    found = fitted.predict_proba([odd, *rows.text[picks]])
    np.testing.assert_allclose(found[1:], together, atol=1e-4)


def test_odd_texts_are_embedded(model):
    result = model.set_params(encoder_share=1).classify(["", "难吃\ud800", "好吃" * 50_000])
    assert result.status.tolist() == ["empty", "ok", "ok"]


def test_each_job_embeds_each_text_once(tiny, model, rows, embedded):
    texts, labels = rows.text[600:750].tolist() * 2, rows.label[600:750].tolist() * 2
    fresh = CommentClassifier(encoder=tiny, n_jobs=2)
    jobs = [
        lambda: copy.copy(fresh).fit(texts, labels),
        lambda: copy.copy(fresh).set_params(start_from=model).fit(texts, labels),
        lambda: baobian.evaluate(fresh, texts, labels, cv=2),
        lambda: baobian.compare([fresh, model], texts, labels, cv=2),
        lambda: baobian.tune(copy.copy(model).set_params(encoder_share=1), texts, labels, f_beta=1),
        lambda: model.set_params(encoder_share=1).update(texts, labels),
    ]
    for job in jobs:
        embedded.clear()
        job()
        assert embedded == Counter(set(texts))


def test_remembered_vectors_still_count_in_timings(model, monkeypatch):
    ticks = iter(range(100))
    monkeypatch.setattr("time.process_time", lambda: next(ticks))
    model.set_params(encoder_share=1)
    with embedding_once():
        model.predict(["好吃"])
        before = time_without_memo()
        model.predict(["好吃"])
        assert time_without_memo() - before == 2  # one tick of the clock, and one remembered


def test_training_shows_its_progress(tiny, rows, caplog):
    fresh, steps = CommentClassifier(encoder=tiny), Counter()
    with caplog.at_level(logging.INFO, "baobian"):
        fresh.fit(rows.text[:40], rows.label[:40])
    assert any(
        re.fullmatch(r"Embedding: \d+% done, about \d+ min left.", x) for x in caplog.messages
    )

    def watcher(description, total):
        return progress.nullcontext(lambda done: steps.update({description: done}))

    with progress.watched_by(watcher):
        fresh.fit(rows.text[:40], rows.label[:40])
    assert steps["Embedding"] == 40


def test_an_explanation_gives_the_encoders_weight_if_it_was_asked(model, rows, embedded):
    texts = rows.text[600:640].tolist()
    for each in (model, model.update(rows.text[700:720], rows.label[700:720])):
        embedded.clear()
        explanations = each.explain(texts)
        assert 0 < len(embedded) == embedded.total() < len(texts)
        assert [one.encoder_weight is not None for one in explanations] == [
            text in embedded for text in texts
        ]
        assert each.rules()
    explanations = model.set_params(encoder_share=1).explain(texts)
    assert np.mean([one.encoder_weight for one in explanations]) > 0


def test_it_joins_side_columns_and_a_base_model(tiny, rows, tmp_path):
    frame = rows[:100].assign(shop=["甲", "乙", None, "丙"] * 25)
    model = CommentClassifier(
        text="text", side_columns=["shop"], start_from="builtin", encoder=tiny
    )
    model.fit(frame, frame.label).save(tmp_path / "m")
    (explanation,) = baobian.load(tmp_path / "m").explain(frame[:1])
    assert explanation.encoder_weight and explanation.side_weights and explanation.phrases
    assert explanation.confidence == pytest.approx(model.predict_proba(frame[:1]).max())


def test_a_tagger_takes_one_too(tiny, rows, run):
    texts = rows.text[:200]
    tags = {word: texts.str.contains(word).astype(int) for word in "慢好送"}
    pd.DataFrame({"text": texts, **tags}).to_csv("a.csv", index=False)
    run("train", "a.csv", "--multi-label", "--encoder", tiny, "-o", "m")
    tagger = baobian.load("m")
    assert tagger.card_["encoder"]["name"] == "tiny" and tagger.find_encoder() == {"tiny": tiny}
    assert tagger.explain(["送得太慢"])[0].evidence["慢"].encoder_weight
    assert json.loads(run("evaluate a.csv -m m --cv 2 --json").out)["micro_f1"] > 0.85
    assert "--encoder-share" in run("classify a.csv -m m --encoder-share 0.5", code=2).err


def test_a_moved_folder_is_pointed_to_once(model, tiny, new_machine, run, tmp_path, monkeypatch):
    model.save("m")
    expected = model.predict_proba(["还行吧", "太难吃"])
    with zipfile.ZipFile("m") as archive:
        assert tiny.parent.name.encode() not in archive.read("model.json")
    new_machine()
    assert "tiny" in run("card -m m").out and run("rules -m m").out
    assert "baobian encoder -m MODEL --folder" in run("explain 太难吃 -m m", code=2).err
    assert "BAOBIAN_ENCODER" in run("encoder -m m --download", code=2).err
    shutil.copytree(tiny, "moved")
    assert str(tmp_path / "moved") in run("encoder -m m --folder moved").out
    embedding._open_folders.clear()
    np.testing.assert_allclose(baobian.load("m").predict_proba(["还行吧", "太难吃"]), expected)

    new_machine()
    monkeypatch.setenv("BAOBIAN_ENCODER", "moved")
    on_a_worker = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(on_a_worker.predict_proba(["还行吧", "太难吃"]), expected)


def test_other_weights_are_refused_unloaded_and_so_is_other_pooling(
    model, tiny, rows, tmp_path, monkeypatch
):
    pooled = shutil.copytree(tiny, tmp_path / "pooled")
    config = pooled / "1_Pooling/config.json"
    config.write_text(config.read_text("utf-8").replace('"mean"', '"max"'), "utf-8")
    assert refusal(model.find_encoder, pooled) == "other_encoder"
    assert refusal(model.find_encoder, tmp_path) == "encoder_without_weights"
    other = write_encoder(tmp_path / "other", rows.text, seed=1)
    monkeypatch.setattr(embedding, "_load", pytest.fail)
    assert refusal(model.find_encoder, other) == "other_encoder"


def test_an_encoders_own_code_is_never_run(model, tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "custom")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", "utf-8")
    modules = json.loads((folder / "modules.json").read_text("utf-8"))
    modules[1]["type"] = "own.Pooling"
    (folder / "modules.json").write_text(json.dumps(modules), "utf-8")
    assert refusal(model.find_encoder, folder) == "unusable_encoder"
    assert not (tmp_path / "ran").exists()


def test_a_saved_model_downloads_only_when_asked_to(hub, new_machine, rows, run):
    new_machine()
    rows[:60].to_csv("a.csv", index=False)
    run("train a.csv --encoder some/tiny -o m")
    new_machine()
    hub.clear()
    for command in ("classify a.csv", "evaluate a.csv --cv 2", "encoder", "serve --port 0"):
        said = run(f"{command} -m m", code=2).err
        assert all(word in said for word in (COMMIT, "--download", "HF_ENDPOINT", "ModelScope"))
    run("classify a.csv -m m --encoder-share 0")
    assert not hub
    run("encoder -m m --download")
    embedding._open_folders.clear()
    run("classify a.csv -m m")
    assert hub == [COMMIT, COMMIT]


def test_a_cache_without_the_list_of_modules_is_completed_or_refused(hub, new_machine, monkeypatch):
    new_machine()
    modules = encoder_files.whole("some/tiny", COMMIT) / "modules.json"
    modules.unlink()
    assert encoder_files.whole("some/tiny", COMMIT) == modules.parent and modules.exists()

    modules.unlink()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: modules.parent)
    with pytest.raises(InputError, match=r"modules\.json"):
        embedding.SentenceEncoder.named(f"some/tiny@{COMMIT}")

    never_had = modules.parents[2] / ".no_exist" / COMMIT / modules.name  # a plain transformer
    never_had.parent.mkdir(parents=True)
    never_had.touch()
    assert encoder_files.whole("some/tiny", COMMIT) == modules.parent


def test_offline_the_message_names_mirrors(new_machine, monkeypatch, rows):
    new_machine()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"HF_ENDPOINT.*ModelScope"):
        CommentClassifier(encoder=MINILM).fit(rows.text[:20], rows.label[:20])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"revision": null', f'"revision": "{COMMIT}"'),
        ('"name": "tiny", "revision": null', '"name": "a/b", "revision": "main"'),
        ('"digest": "', '"digest": "../'),
        ('"share": 0.3', '"share": 3'),
    ],
)
def test_a_file_cannot_name_a_path_or_a_moving_revision(model, tmp_path, old, new):
    model.save(tmp_path / "m")
    assert refusal(baobian.load, edited(tmp_path / "m", old, new)) == "damaged_model"


def test_a_file_cannot_name_an_encoder_for_cross_validation_to_fetch(tmp_path):
    CommentClassifier().fit(["好吃", "难吃"], ["好", "差"]).save(tmp_path / "m")
    with pytest.raises(ModelFileError):
        baobian.load(edited(tmp_path / "m", '"encoder": null', '"encoder": "some/where"'))


def test_opening_a_model_imports_no_encoder(model, tmp_path):
    model.save(tmp_path / "m")
    code = (
        "import baobian, sys; baobian.load(sys.argv[1]); "
        "assert not {'torch', 'huggingface_hub', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "m"], check=True)


def test_the_commands_work_with_it(tiny, rows, run, embedded):
    rows[:150].to_csv("a.csv", index=False)
    rows[150:300].to_csv("b.csv", index=False)
    run("train", "a.csv", "--encoder", tiny, "--encoder-share", 0.2, "-o", "m")
    assert "Encoder" not in run("explain 非常好吃，很快，很满意 -m m").out
    for flags, least, most in [("", 10, 60), ("--encoder-share 1", 150, 150)]:
        embedded.clear()
        run(f"classify b.csv -m m {flags}")
        assert least <= embedded.total() <= most
    for command in [
        "update b.csv -m m -o newer --force",
        "train b.csv --start-from m -o newer",
        f"evaluate b.csv --cv 2 --encoder {tiny}",
        "evaluate b.csv -m m --encoder-share 1",
        f"compare b.csv --cv 2 --encoder {tiny}",
    ]:
        embedded.clear()
        out = run(command).out
        assert set(embedded.values()) == {1}, command
    assert "fusion +encoder" in out
    assert "tiny" in run("encoder -m newer").out
    run("drift b.csv -m newer")
    run("train", "b.csv", "--encoder", tiny, "-o", "m")
    assert "Encoder" in run("explain 还行吧 -m m").out


def test_it_is_served(model):
    from fastapi.testclient import TestClient

    from baobian.server import create_app

    model.set_params(encoder_share=1)
    with TestClient(create_app(model), base_url="http://127.0.0.1") as client:
        reply = client.post("/v1/classify", json={"texts": ["还行吧"], "explain": True}).json()
    (expected,), (result,) = model.explain(["还行吧"]), reply["results"]
    assert result["encoder_weight"] == pytest.approx(expected.encoder_weight)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"encoder": "./nowhere"}, "no_encoder"),
        ({"encoder": ""}, "no_encoder"),
        ({"encoder": True}, "no_encoder"),
        ({"encoder": MINILM, "algorithm": "nb"}, "encoder_needs_fusion"),
        ({"encoder": MINILM, "encoder_share": 25}, "bad_encoder_share"),
        ({"encoder": MINILM, "encoder_share": float("nan")}, "bad_encoder_share"),
        ({"encoder_share": 0.5}, "model_without_encoder"),
    ],
)
def test_mistaken_arguments_are_refused(arguments, code):
    assert refusal(CommentClassifier(**arguments).fit, ["好吃", "难吃"], ["好", "差"]) == code


def test_commands_refuse_what_cannot_have_an_encoder(run):
    pd.DataFrame({"text": ["好吃", "难吃"], "label": ["好", "差"]}).to_csv("a.csv", index=False)
    CommentTagger().fit(["好吃", "难吃"], [["好"], []]).save("tagger")
    for command in ("encoder", "classify a.csv --encoder-share 0.5"):
        assert "no encoder" in run(command, code=2).err
        assert "no encoder" in run(f"{command} -m tagger", code=2).err
    refused = run("train a.csv --multi-label --encoder-share 0.5 -o m", code=2).err
    assert "--encoder-share" in refused


@pytest.mark.parametrize("version", [None, "5.1.0"])
def test_without_the_extra_the_message_says_what_to_install(monkeypatch, version):
    def installed(package):
        if version is None:
            raise importlib.metadata.PackageNotFoundError(package)
        return version

    monkeypatch.setattr(embedding, "version", installed)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[encoder\]".*mirror'):
        CommentClassifier(encoder=MINILM).fit(["好吃", "难吃"], ["好", "差"])


def test_a_new_encoder_never_costs_the_starting_model_a_class(tiny, tmp_path):
    model = baobian.CommentClassifier(start_from="builtin", encoder=tiny, encoder_share=0.5)
    model.fit(["这个价格真是绝了"], ["negative"]).save(tmp_path / "m")
    for each in (model, baobian.load(tmp_path / "m")):
        assert each.predict(["这个价格真是绝了", "非常满意"]).tolist() == ["negative", "positive"]
