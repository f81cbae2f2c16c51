"""An xlsx cell is never cut short, and data that does not fit still reaches the user."""

import json

import openpyxl
import pytest

from surefoot.cli.run import finish
from surefoot.core.errors import UsageError
from surefoot.core.result import Result
from surefoot.store.data_files import write_data


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 16_384], ids=["letters", "emoji"])
def test_a_cell_past_the_limit_is_refused_and_the_old_file_stays(tmp_path, text):
    write_data([{"Notes": "x" * 32_767}], path := tmp_path / "a.xlsx")
    with pytest.raises(UsageError, match=r"row 3, column 'Notes' has 32,768 characters.*\.csv"):
        write_data([{"Id": 1}, {"Id": 2, "Notes": text}], path)
    assert openpyxl.load_workbook(path).active["A2"].value == "x" * 32_767


def test_a_run_prints_the_data_that_did_not_fit(tmp_path, capsys):
    result = Result("1", "done", "Read.", data=[{"Notes": "x" * 120_000 + "end"}])
    assert finish(result, True, tmp_path / "a.xlsx") == 5
    printed = json.loads(capsys.readouterr().out)
    assert printed["data"] == result.data and "row 2, column 'Notes'" in printed["reason"]
    assert finish(result, False, tmp_path / "a.xlsx") == 5
    assert "x" * 120_000 + "end" in "".join(capsys.readouterr().out.split())
