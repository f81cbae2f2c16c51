import pytest

from surefoot.browser import executable
from surefoot.browser.executable import find_browser
from surefoot.core.errors import BrowserError


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A machine with no browser, and a function that puts a program on it."""
    monkeypatch.delenv("SUREFOOT_BROWSER", raising=False)
    for variable in ("PATH", "HOME", "PROGRAMFILES"):
        monkeypatch.setenv(variable, str(tmp_path))
    which = executable.shutil.which
    monkeypatch.setattr(
        executable.shutil, "which", lambda name: None if name.startswith(("/opt/", "/Applications/")) else which(name)
    )
    monkeypatch.chdir(tmp_path)

    def install(name, mode=0o755):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode)
        return str(path)

    return install


def test_with_no_browser_it_leaves_the_choice_to_playwright(install):
    assert find_browser() is None


@pytest.mark.parametrize(
    ("system", "place"),
    [
        ("Linux", "chromium"),
        ("Linux", "microsoft-edge"),
        ("Darwin", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("Windows", "Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_an_installed_browser_is_found(install, monkeypatch, system, place):
    monkeypatch.setattr(executable.platform, "system", lambda: system)
    path = install(place)
    assert find_browser() == path


@pytest.mark.parametrize("spelling", ["mine", "./mine", "~/mine"])
def test_the_setting_comes_first(install, monkeypatch, spelling):
    install("google-chrome")
    path = install("mine")
    monkeypatch.setenv("SUREFOOT_BROWSER", spelling)
    assert find_browser() == path


@pytest.mark.parametrize("name", ["missing", "./folder", "./folder/notes"])
def test_a_wrong_setting_is_an_error_even_with_a_browser_installed(install, monkeypatch, name):
    install("google-chrome")
    install("folder/notes", 0o644)
    monkeypatch.setenv("SUREFOOT_BROWSER", name)
    with pytest.raises(BrowserError, match=f"SUREFOOT_BROWSER is '{name}'"):
        find_browser()
