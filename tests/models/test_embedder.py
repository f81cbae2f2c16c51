import socket
import subprocess
import sys

import pytest

from surefoot.models import embedder as module
from surefoot.models.embedder import cached_model, embedder
from surefoot.store.memory import Memory, nearest

needs_model = pytest.mark.skipif(not cached_model(), reason="run `python -m surefoot.models.embedder` first")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    embedder.cache_clear()
    yield tmp_path
    embedder.cache_clear()


@pytest.fixture
def hub(monkeypatch):
    """A local port that stands for the hub. It refuses connections until told to listen, and never answers."""
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield hub


@needs_model
def test_a_synonym_is_nearer_than_an_unrelated_phrase():
    same, synonym, unrelated = embedder().similarities("basket", ["basket", "shopping cart", "log out"])
    assert same == pytest.approx(1, abs=1e-5)
    assert synonym > unrelated + 0.1


@needs_model
def test_any_text_gets_a_vector_of_unit_length():
    vectors = embedder().embed(["", "word " * 2000, "half an emoji \ud83d", "保存"])
    assert (vectors**2).sum(axis=1).tolist() == pytest.approx([1] * 4, abs=1e-5)
    assert embedder().similarities("basket", []) == []


@needs_model
def test_a_cached_model_loads_without_the_hub_client():
    script = f"import sys, {module.__name__} as m; print(bool(m.embedder()), 'huggingface_hub' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True False\n"


@pytest.mark.parametrize("missing", ["huggingface_hub", "numpy", "onnxruntime", "tokenizers"])
def test_without_the_extra_recall_goes_by_shared_words_and_does_not_warn(
    empty_cache, hub, caplog, monkeypatch, missing
):
    monkeypatch.setitem(sys.modules, missing, None)
    fee, nickname = (
        Memory.new("shop.example", "custom", key, "4.95", "user", None) for key in ("delivery fee", "nickname")
    )
    assert nearest("the fees for delivery", [nickname, fee], 5) == [fee]
    assert caplog.messages == []


def test_with_no_hub_it_warns_once_and_carries_on(empty_cache, hub, caplog):
    assert [embedder(), embedder()] == [None, None]
    [warning] = caplog.messages
    assert "the download failed" in warning


def test_a_download_that_hangs_is_given_up(empty_cache, hub, caplog, monkeypatch):
    hub.listen()
    monkeypatch.setattr(module, "_DOWNLOAD_SECONDS", 0.3)
    assert embedder() is None
    assert "the download took over" in caplog.text


def test_a_damaged_cache_is_a_warning(empty_cache, hub, caplog):
    repository = empty_cache / "models--Xenova--all-MiniLM-L6-v2"
    for name in ("refs/main", "snapshots/abc/tokenizer.json", "snapshots/abc/onnx/model_quantized.onnx"):
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text("abc")
    assert cached_model() == repository / "snapshots/abc"
    assert embedder() is None
    assert len(caplog.messages) == 1
