import re
import subprocess
import sys
import zipfile
from importlib.metadata import Distribution
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    [built] = folder.glob("*.whl")
    return built


def test_the_libraries_for_recall_come_only_with_its_extra(wheel):
    [built] = Distribution.discover(path=[str(wheel)])
    assert built.metadata.get_all("Provides-Extra") == ["postgres", "recall"]
    heavy = [each for each in built.requires if re.match("huggingface-hub|numpy|onnxruntime|tokenizers", each)]
    assert [each.partition("; ")[2] for each in heavy] == ["extra == 'recall'"] * 4


def test_the_wheel_holds_every_file_of_the_package(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())

    source = ROOT / "src"
    files = (path for path in source.glob("surefoot/**/[!.]*") if path.is_file() and "__pycache__" not in path.parts)
    expected = {path.relative_to(source).as_posix() for path in files}
    assert {"surefoot/py.typed", "surefoot/demo/static/shop.css"} <= expected
    assert expected - packed == set()
    assert any(name.endswith("/LICENSE") for name in packed)
