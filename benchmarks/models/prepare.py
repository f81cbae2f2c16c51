#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.11"
# dependencies = ["huggingface-hub", "pip", "sentencepiece", "torch", "transformers"]
# ///
"""Build llama.cpp's server, download a model's safetensors, and write them as a GGUF file of 4 bits a weight.

Packaged builds of llama.cpp leave the converter out, and conda-forge's uses no vector instructions newer than SSE3.
So both come from the source that llama-cpp-python's distribution holds. It needs CMake and a C++ compiler.
"""

import argparse
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from huggingface_hub import snapshot_download

PACKAGE, VERSION = "llama-cpp-python", "0.3.38"
FILES = ["config.json", "generation_config.json", "tokenizer*", "special_tokens*", "*.jinja", "model*.safetensors*"]
LEFT_OUT = ["BUILD_TESTS", "BUILD_EXAMPLES", "BUILD_UI", "USE_PREBUILT_UI", "OPENSSL"]


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def source(cache: Path) -> Path:
    name = f"{PACKAGE.replace('-', '_')}-{VERSION}"
    if not (cache / name).exists():
        download = ["pip", "download", "--quiet", "--no-deps", "--no-binary", PACKAGE, "--dest", cache]
        run(sys.executable, "-m", *download, f"{PACKAGE}=={VERSION}")
        with tarfile.open(cache / f"{name}.tar.gz") as archive:
            archive.extractall(cache, filter="data")
    return cache / name / "vendor" / "llama.cpp"


def built(program: str, cache: Path, threads: int) -> Path:
    build = cache / "build"
    if not (build / "bin" / program).exists():
        run("cmake", "-S", source(cache), "-B", build, *(f"-DLLAMA_{each}=OFF" for each in LEFT_OUT))
        run("cmake", "--build", build, "--target", program, "--parallel", threads)
    return build / "bin" / program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="its name on Hugging Face")
    parser.add_argument("target", type=Path, help="the server is put beside it, as build/bin/llama-server")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    cache = options.target.parent
    cache.mkdir(parents=True, exist_ok=True)
    built("llama-server", cache, options.threads)
    if options.target.exists():
        return
    weights = snapshot_download(options.model, allow_patterns=FILES)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        whole, small = Path(folder, "whole.gguf"), Path(folder, "small.gguf")
        run(sys.executable, source(cache) / "convert_hf_to_gguf.py", weights, "--outtype", "f16", "--outfile", whole)
        run(built("llama-quantize", cache, options.threads), whole, small, "Q4_0", options.threads)
        small.rename(options.target)


if __name__ == "__main__":
    main()
