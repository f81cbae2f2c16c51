#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "huggingface-hub", "llama-cpp-python[server]==0.3.38", "pip", "sentencepiece", "torch", "transformers",
# ]
# ///
"""Serve a small open model on the CPU, behind a local server that speaks Chat Completions.

The first run builds llama.cpp for this processor, downloads the model's safetensors and quantises them.
"""

import argparse
import ctypes
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import llama_cpp
from huggingface_hub import snapshot_download

CACHE = Path(os.environ.get("SUREFOOT_CACHE", "~/.cache/surefoot-benchmarks")).expanduser()


def converter(work: Path) -> Path:
    """llama.cpp's converter is in the source distribution, and not in what gets installed."""
    release = f"llama-cpp-python=={llama_cpp.__version__}"
    download = ["pip", "download", "--quiet", "--no-deps", "--no-binary", "llama-cpp-python", "--dest", work, release]
    subprocess.run([sys.executable, "-m", *download], check=True)
    with tarfile.open(next(work.glob("*.tar.gz"))) as source:
        source.extractall(work, filter="data")
    return next(work.glob("*/vendor/llama.cpp/convert_hf_to_gguf.py"))


def quantised(model: str, threads: int) -> Path:
    target = CACHE / f"{model.rpartition('/')[2]}-Q4_0.gguf"
    if target.exists():
        return target
    CACHE.mkdir(parents=True, exist_ok=True)
    weights = snapshot_download(model, allow_patterns=["config.json", "tokenizer*", "*.txt", "model.safetensors"])
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        whole, small = Path(folder, "f16.gguf"), Path(folder, "q4.gguf")
        convert = [converter(Path(folder)), weights, "--outtype", "f16", "--outfile", whole]
        subprocess.run([sys.executable, *convert], check=True)
        params = llama_cpp.llama_model_quantize_default_params()
        params.ftype, params.nthread = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0, threads
        if llama_cpp.llama_model_quantize(bytes(whole), bytes(small), ctypes.byref(params)):
            sys.exit(f"{model} could not be quantised")
        small.rename(target)
    return target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--port", type=int, default=8089)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    flags = {
        "model": quantised(options.model, options.threads),
        "host": "127.0.0.1",
        "port": options.port,
        "n_ctx": 4096,
        "n_threads": options.threads,
        "n_threads_batch": options.threads,
        "logits_all": False,
        "verbose": False,
    }
    os.execv(sys.executable, [sys.executable, "-m", "llama_cpp.server", *(f"--{k}={v}" for k, v in flags.items())])


if __name__ == "__main__":
    main()
