"""Ranks stored memories by their similarity in meaning to a question, with a small sentence model on the CPU.

It needs the extra `recall`. `python -m surefoot.models.embedder` downloads the model ahead of its first use.
"""

from __future__ import annotations

import functools
import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MODEL = "Xenova/all-MiniLM-L6-v2"

_LIBRARIES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model_quantized.onnx"
_DIMENSIONS = 384
_CACHE_SIZE = 10_000
_RESPONSE_SECONDS = 5
_DOWNLOAD_SECONDS = 45

_log = logging.getLogger(__name__)


class Embedder:
    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(folder / _TOKENIZER)
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Memories are short, and the browser needs the other cores.
        options.log_severity_level = 4  # Failures come back as exceptions.
        self._session = onnxruntime.InferenceSession(folder / _WEIGHTS, options, providers=["CPUExecutionProvider"])
        self._vector = functools.lru_cache(_CACHE_SIZE)(self._compute)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Returns one unit vector for each text."""
        import numpy as np

        return np.array([self._vector(text) for text in texts], dtype=np.float32).reshape(-1, _DIMENSIONS)

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        """Returns the cosine similarity, from -1 to 1, between `text` and each of `others`."""
        return [float(cosine) for cosine in (self.embed(others) @ self._vector(text)).clip(-1, 1)]

    def _compute(self, text: str) -> NDArray[np.float32]:
        # Texts are not batched: the model quantizes over a whole batch, so a text's neighbours would shift its vector.
        import numpy as np

        whole_characters = text.encode(errors="ignore").decode()  # A page may hold half of a surrogate pair.
        ids = np.array([self._tokenizer.encode(whole_characters).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(["last_hidden_state"], inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


@functools.cache
def embedder() -> Embedder | None:
    """Returns the process's embedder. Returns None without the extra, or after a warning if the model does not load."""
    if not is_installed():
        return None
    try:
        return Embedder(cached_model() or _download_with_timeout())
    except Exception as error:  # The native libraries raise types of their own, and no run should die of them.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        _log.warning("Memories are recalled by shared words alone, because %s did not load: %s", MODEL, reason)
        return None


def is_installed() -> bool:
    """Returns whether the libraries of the extra `recall` are installed, without importing them."""
    return all(map(find_spec, _LIBRARIES))


def cached_model() -> Path | None:
    """Returns the model's folder in the Hugging Face cache, if any. It avoids the hub's client, which is slow to import."""
    repository = _hub_cache() / f"models--{MODEL.replace('/', '--')}"
    try:
        folder = repository / "snapshots" / (repository / "refs" / "main").read_text(encoding="utf-8").strip()
    except OSError:
        return None
    return folder if (folder / _TOKENIZER).is_file() and (folder / _WEIGHTS).is_file() else None


def _hub_cache() -> Path:
    variable = os.environ.get
    home = variable("HF_HOME") or Path(variable("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = variable("HF_HUB_CACHE") or variable("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
    return Path(os.path.expandvars(cache)).expanduser()


def _download_with_timeout() -> Path:
    # This uses a subprocess, since the hub's client takes its timeouts from the environment and has no overall limit.
    environment = os.environ | {
        "HF_HUB_ETAG_TIMEOUT": str(_RESPONSE_SECONDS),
        "HF_HUB_DOWNLOAD_TIMEOUT": str(_RESPONSE_SECONDS),
    }
    try:
        child = subprocess.run(
            [sys.executable, "-P", __file__],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_DOWNLOAD_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise OSError(f"the download took over {_DOWNLOAD_SECONDS} s; run `python -m {__name__}`") from None
    if folder := cached_model():
        return folder
    raise OSError(child.stderr.strip().rpartition("\n")[2] or "the download left no files")


def _download() -> None:
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_PROGRESS_BARS="1")
    import huggingface_hub as hub

    # Asking first fails at once with no network, where a download would back off and try again.
    hub.get_hf_file_metadata(hub.hf_hub_url(MODEL, _WEIGHTS), timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
    for name in (_TOKENIZER, _WEIGHTS):
        hub.hf_hub_download(MODEL, name, cache_dir=_hub_cache())


if __name__ == "__main__" and not cached_model():
    try:
        _download()
    except Exception as error:
        sys.exit(f"the download failed ({' '.join(str(error).split()) or type(error).__name__})")
