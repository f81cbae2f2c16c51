"""Each peer in an environment of its own, and the packages whose pages are read. All go under .tools/speed/."""

import os
import platform
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOME = HERE.parents[1] / ".tools" / "speed"
PYTHON_DOCS = Path(os.environ.get("PYTHON_DOCS", "/usr/share/doc/python3/html"))

PLAYWRIGHT = f"playwright=={version('playwright')}"
BROWSER_USE = "browser-use==0.13.14"
AGENT_BROWSER = "agent-browser@0.41.2"
DJANGO = "django==5.2.*"
SWAGGER_UI = "swagger-ui-dist@5"
TIKTOKEN = "js-tiktoken@1"


def _folder(requirement, *commands):
    """Runs the commands once, in the requirement's own folder."""
    folder = HOME / "".join(each if each.isalnum() else "-" for each in requirement)
    if not (folder / "installed").exists():
        print(f"installing {requirement}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        for command in commands:
            subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
        (folder / "installed").touch()
    return folder


def python_with(requirement):
    uv = shutil.which("uv") or HOME.parent / "uv" / "bin" / "uv"
    make = [uv, "venv", "--quiet", "--clear", "--no-project", "--python", sys.executable, "venv"]
    fill = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", "venv", requirement]
    return _folder(requirement, make, fill) / "venv" / "bin" / "python"


def npm_package(requirement):
    flags = ["--prefix", ".", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel", "error"]
    return _folder(requirement, ["npm", "install", *flags, requirement]) / "node_modules" / requirement.split("@")[0]


def agent_browser():
    """Its native program, without the Node.js wrapper. None if it does not install here."""
    machine = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    try:
        program = npm_package(AGENT_BROWSER) / "bin" / f"agent-browser-{sys.platform}-{machine}"
        program.chmod(0o755)
    except (OSError, subprocess.CalledProcessError):
        return None
    return program
