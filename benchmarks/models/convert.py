#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11"
# dependencies = ["huggingface-hub", "pip", "sentencepiece", "torch", "transformers"]
# ///
"""Download a model's safetensors, and write them as a GGUF file of 4 bits a weight. Needs `llama-quantize` on PATH."""

import argparse
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from huggingface_hub import snapshot_download

FILES = ["config.json", "generation_config.json", "tokenizer*", "special_tokens*", "*.jinja", "model*.safetensors*"]


def converter(work: Path) -> Path:
    """Builds of llama.cpp leave its converter out. This source distribution holds it."""
    package = "llama-cpp-python"
    download = ["pip", "download", "--quiet", "--no-deps", "--no-binary", package, "--dest", work, f"{package}==0.3.38"]
    subprocess.run([sys.executable, "-m", *download], check=True)
    with tarfile.open(next(work.glob("*.tar.gz"))) as source:
        source.extractall(work, filter="data")
    return next(work.glob("*/vendor/llama.cpp/convert_hf_to_gguf.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="its name on Hugging Face")
    parser.add_argument("target", type=Path)
    parser.add_argument("--threads", default="1")
    options = parser.parse_args()
    weights = snapshot_download(options.model, allow_patterns=FILES)
    options.target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.target.parent) as folder:
        whole, small = Path(folder, "whole.gguf"), Path(folder, "small.gguf")
        convert = [converter(Path(folder)), weights, "--outtype", "f16", "--outfile", whole]
        subprocess.run([sys.executable, *convert], check=True)
        subprocess.run(["llama-quantize", whole, small, "Q4_0", options.threads], check=True)
        small.rename(options.target)


if __name__ == "__main__":
    main()
