"""Where a secret's value comes from, and what is made of an authenticator's address."""

import hashlib
import io
import json
import shlex
import sys

import keyring
import pyotp
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail

from surefoot import UsageError
from surefoot.cli.app import main
from surefoot.policy.address_secrets import by_names
from surefoot.policy.secrets import Secrets

SEED = "KRSXG5CTMVRXEZLUKRSXG5CTMVRXEZLU"


class Keyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.entries = {}

    def get_password(self, service, username):
        return self.entries.get((service, username))

    def set_password(self, service, username, password):
        self.entries[service, username] = password

    def delete_password(self, service, username):
        del self.entries[service, username]


@pytest.fixture(autouse=True)
def ring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring := Keyring())
    return ring


@pytest.fixture
def keep(monkeypatch):
    def keep(name, value):
        monkeypatch.setattr(sys, "stdin", io.StringIO(value))
        return main(["secret", "set", name])

    return keep


def found(spec, start="https://office.example/"):
    [secret] = Secrets([spec], start)
    return secret.value, [str(each) for each in secret.hosts]


def python(code):
    return shlex.join([sys.executable, "-c", code])


def test_a_kept_secret_is_for_its_own_site_and_in_no_file(keep, ring, home, capsys):
    assert keep("WORD@office.example", "plum tree \n") == keep("WORD@bank.example", "oak") == 0
    assert found("WORD") == ("plum tree ", ["office.example"])
    assert found("WORD@bank.example") == ("oak", ["bank.example"])
    with pytest.raises(UsageError, match="is not set"):
        found("WORD@thief.example")
    with pytest.raises(UsageError, match="several secrets are kept as WORD"):
        found("WORD", "https://thief.example/")
    assert main(["secret", "remove", "WORD"]) == 2 and main(["secret", "remove", "WORD@bank.example"]) == 0
    assert found("WORD", "https://thief.example/") == ("plum tree ", ["office.example"])
    capsys.readouterr()
    assert main(["secret", "list", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"secrets": [{"name": "WORD@office.example", "source": "keyring"}]}
    assert len(ring.entries) == 1 and not any(
        b"plum" in each.read_bytes() for each in home.rglob("*") if each.is_file()
    )


@pytest.mark.parametrize(
    ("name", "value"), [("WORD", "oak"), ("WORD@a b", "oak"), ("WORD@x.example", ""), ("7@x.example", "oak")]
)
def test_a_secret_with_no_site_name_or_value_is_not_kept(keep, ring, name, value):
    assert (keep(name, value), ring.entries) == (2, {})


def test_a_system_with_no_keyring_is_told_the_other_ways(keep, monkeypatch, capsys):
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    assert keep("WORD@office.example", "oak") == 2 and "NAME_FILE" in capsys.readouterr().err
    assert main(["secret", "set", "WORD@office.example", "--command", python("print('elm')")]) == 0
    assert found("WORD") == ("elm", ["office.example"])
    assert main(["secret", "remove", "WORD"]) == 0


@pytest.mark.parametrize("content", ["pâte 1", "pâte 1\n", "\ufeffpâte 1\r\n"])
def test_a_file_is_read_as_editors_save_it(tmp_path, monkeypatch, content):
    (path := tmp_path / "word").write_bytes(content.encode())
    monkeypatch.setenv("WORD_FILE", str(path))
    assert found("WORD")[0] == "pâte 1"


@pytest.mark.parametrize(
    ("content", "said"),
    [(None, "cannot be read"), (b"\n", "empty"), ("é".encode("utf-16"), "not UTF-8"), (b"x" * 10**6, "limit")],
    ids=["missing", "empty", "utf-16", "huge"],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, monkeypatch, content, said):
    if content:
        (tmp_path / "word").write_bytes(content)
    monkeypatch.setenv("WORD_FILE", str(tmp_path / "word"))
    with pytest.raises(UsageError, match=said):
        found("WORD")


def test_a_command_that_fails_does_not_show_what_it_printed(monkeypatch):
    monkeypatch.setenv("WORD_COMMAND", python("print('plum'); exit(3)"))
    with pytest.raises(UsageError) as raised:
        found("WORD")
    assert str(raised.value) == "the command for the secret WORD failed, with the exit code 3"
    monkeypatch.setenv("WORD", "oak")
    assert found("WORD")[0] == "oak"


@pytest.mark.parametrize(
    ("address", "options"),
    [
        (f"otpauth://totp/Firm%20Ltd:ann@example.com?secret={SEED}&issuer=Provider", {}),
        (f"otpauth://totp/Chat (Firm): ann#2?issuer=Chat&issuer=Chat&secret={SEED.lower()}", {}),
        (
            f"OTPAUTH://TOTP/ann?secret={SEED}&algorithm=sha256&digits=8&period=60\n",
            {"digest": "sha256", "digits": 8, "interval": 60},
        ),
        (f"otpauth://totp/ann?secret={SEED[:4]}%20{SEED[4:]}&amp;algorithm=SHA-512", {"digest": "sha512"}),
    ],
)
def test_an_authenticators_address_is_read_as_sites_write_it(address, options):
    [secret] = Secrets({"CODE": address})
    options = options | {"digest": getattr(hashlib, options.get("digest", "sha1"))}
    assert secret.totp.at(1_900_000_000) == pyotp.TOTP(SEED, **options).at(1_900_000_000)


@pytest.mark.parametrize(
    ("address", "stored"),
    [
        ("https://ann:p@ss@x.example/a@b", "https://ann:{URL_PASSWORD}@x.example/a@b"),
        ("https://ghp_4kd82jfKd9@x.example/", "https://{URL_PASSWORD}@x.example/"),
        ("https://x.example/#access_token=abcdef&a=1", "https://x.example/#access_token={URL_ACCESS_TOKEN}&a=1"),
        ("https://x.example/?apiKey=k8Hd72jdKs&pwd=oak", "https://x.example/?apiKey={URL_API_KEY}&pwd={URL_PWD}"),
        ("https://ann@x.example:8080/?key=PROJ-7&code=de&id=9f2c41aa07be53d8", None),
    ],
)
def test_what_in_an_address_is_private(address, stored):
    assert by_names(address) == (stored or address)
    assert Secrets.for_a_start((), address).in_address(by_names(address)) == address.replace("p@ss", "p%40ss")
