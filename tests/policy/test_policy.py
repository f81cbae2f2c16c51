"""The rules as pure functions. Nothing here sends anything."""

import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from surefoot.actions.guards import standard
from surefoot.core.errors import Refused, UsageError
from surefoot.core.options import RunOptions
from surefoot.policy.hosts import HostPattern, host_of, is_same_site
from surefoot.policy.requests import Request
from surefoot.policy.rules import Rules
from surefoot.policy.scope import Scope
from surefoot.policy.secret_encodings import is_common, is_unmistakable
from surefoot.policy.secrets import Place, Secrets

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
labels = st.text("abcdefghijklmnopqrstuv019", min_size=1, max_size=8).map("n{}".format)
names = st.lists(labels, min_size=2, max_size=4).map(".".join)


def matches(pattern, url):
    return HostPattern.of(pattern).matches(host_of(url))


@pytest.mark.parametrize(
    ("pattern", "url", "fits"),
    [
        ("example.com", "https://www.example.com/", True),
        ("example.com", "https://shop.example.com/", False),
        ("*.example.com", "https://a.b.example.com/", True),
        ("*.example.com", "https://example.com/", True),
        ("cdn-*.example.com", "https://cdn-7.example.com/", True),
        ("cdn-*.example.com", "https://cdn-7.x.example.com/", False),
        ("example.com", "https://example.com\\@other.example/", True),
        ("example.com", "https://other.example\\@example.com/", False),
        ("example.com", "https://ex%61mple。com/", True),
        ("bücher.example", "https://xn--bcher-kva.example/", True),
        ("example.com", "https://exаmple.com/", False),
        ("example.com:8443", "https://example.com/", False),
        ("10.0.0.*", "http://10.0.0.7/", True),
        ("10.0.0.*", "http://10.0.0.example/", False),
        ("[::1]", "http://[0:0:0:0:0:0:0:1]:81/", True),
    ],
)
def test_patterns(pattern, url, fits):
    assert matches(pattern, url) is fits


@pytest.mark.parametrize(
    "pattern", ["", "*example.com", "example.*", "example.com/path", "a@b.example", "x:99999", "a b"]
)
def test_what_is_no_host_is_refused(pattern):
    with pytest.raises(UsageError, match="is not a host"):
        Scope.of(allow=[pattern])


@seeded
@given(names, labels, st.sampled_from(["http", "https", "ws", "wss"]), st.integers(1, 65_535))
def test_a_name_is_matched_however_it_is_spelled_and_no_other_is(name, other, scheme, port):
    for pattern in (name, f"*.{name}", name.upper() + "."):
        for same in (name.upper(), f"{name}.", f"{other}:pw@{name}", f"{name}:{port}"):
            assert matches(pattern, f"{scheme}://{same}/")
        for stranger in (f"{name}.z{other}", f"z{name}", f"{name}@z{other}.example", f"z{other}.example/{name}"):
            assert not matches(pattern, f"{scheme}://{stranger}/")


@seeded
@given(st.ip_addresses(v=4))
def test_an_address_is_matched_in_every_numeric_form(address):
    a, b, c, d = address.packed
    for form in (
        int(address),
        hex(int(address)),
        f"0{a:o}.0x{b:x}.{c}.{d}.",
        f"{a}.{b}.{c * 256 + d}",
        f"[::ffff:{address}]",
    ):
        assert Scope.of(deny=[str(address)]).bars(f"http://{form}/").endswith("on the deny list")


@seeded
@given(st.text(), st.text())
def test_any_text_is_a_pattern_or_a_usage_error(pattern, url):
    try:
        scope = Scope.of(allow=[pattern])
    except UsageError:
        scope = Scope.of(allow=["example.com"])
    assert host_of(url) or scope.bars(url)


PRIVATE = "10.1.2.3 192.168.0.1 2130706433 0 [::1] [fd00::1] [::ffff:a00:1] 100.64.0.1 LOCALHOST. a.localhost nas.local router"
LINK_LOCAL = "169.254.0.7 0xa9fe0007 [fe80::1]"


@pytest.mark.parametrize("host", f"{PRIVATE} {LINK_LOCAL}".split())
def test_a_run_that_began_in_public_stays_there(host):
    url = f"http://{host}/"
    assert Scope.of(start="https://example.com").bars(url)
    assert Scope.of(allow=["*"], start="https://example.com").bars(url)
    assert not Scope.of(allow=[host], start="https://example.com").bars(url)
    assert not Scope.of(start=url).bars(url)
    assert bool(Scope.of(start="http://127.0.0.9:8000").bars(url)) is (host in LINK_LOCAL.split())


async def test_a_public_name_for_a_private_address_is_private(monkeypatch):
    monkeypatch.setattr(standard, "_looked_up", lambda name: "private" if "inner" in name else "public")
    request = Request("GET", "https://inner.example.org/", "Document")
    await standard.InScope(Scope.of(start="https://inner.example.com")).check_request(request, None)
    with pytest.raises(Refused, match="private address"):
        await standard.InScope(Scope.of(start="https://example.com")).check_request(request, None)


def test_the_start_is_allowed_unless_it_is_denied():
    scope = Scope.of(allow=["cdn.example"], start="https://example.com/a")
    assert [scope.bars(f"http://{each}") is None for each in ("example.com", "example.com:81")] == [True, False]
    with pytest.raises(UsageError, match="deny list"):
        Scope.of(deny=["*.example.com"], start="https://example.com")


ECHOES = [
    str,
    quote,
    quote_plus,
    lambda text: quote(quote_plus(text)),
    html.escape,
    lambda text: json.dumps(text)[1:-1],
]
values = st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters="{}") | st.just(" "), min_size=4)


@seeded
@given(values.map(str.strip), st.sampled_from(ECHOES))
def test_an_echo_is_hidden_and_nothing_else_is_touched(value, echo):
    assume(not is_common(value))
    redact = Secrets({"KEY": value}).redact
    hidden = redact(f"\0{echo(value)}\0")
    assert hidden == "\0{KEY}\0"
    assert redact(hidden) == hidden


@seeded
@given(values.map(str.strip), st.text(), st.text())
def test_an_unmistakable_secret_is_hidden_inside_any_text(value, before, after):
    assume(is_unmistakable(value))
    redact = Secrets({"KEY": value}).redact
    assert value not in redact(before + value + after)
    assert redact(base64.b64encode(value.encode()).decode()) == "{KEY}"


@pytest.mark.parametrize(
    ("value", "text", "shown"),
    [
        ("admin", "Site admin at /admin/", "Site admin at /admin/"),
        ("admin", "Your password is admin", "Your password is {KEY}"),
        ("a", "a cat?pw=a&b=a", "a cat?pw={KEY}&b=a"),
        ("4821", "SKU-048215 has PIN 4821", "SKU-048215 has PIN {KEY}"),
        ("otter", "Harry Potter typed%20otter", "Harry Potter typed%20{KEY}"),
    ],
)
def test_a_weak_secret_is_hidden_only_where_it_is_itself(value, text, shown):
    assert Secrets({"KEY": value}).redact(text) == shown


@pytest.mark.parametrize(
    "url", ["https://example.com.other.example/", "https://user.example.com/", "http://example.com/", "data:text/html,"]
)
def test_a_secret_is_typed_only_on_its_site(url):
    secrets = Secrets({"KEY": "s3cr3t-value"}, "https://example.com/login")
    assert secrets.reveal("{KEY}", "https://WWW.example.com./x", Place("password field")) == "s3cr3t-value"
    with pytest.raises(Refused, match=r"is for example\.com"):
        secrets.reveal("{KEY}", url, Place("password field"))


def test_a_page_may_send_a_secret_to_its_own_api_and_no_further():
    secrets = Secrets({"KEY": "s3cr3t-value"}, "https://app.example.co.uk")
    secrets.refuse_leak('{"password": "s3cr3t-value"}', "https://api.example.co.uk/login")
    with pytest.raises(Refused, match="tried to send it"):
        secrets.refuse_leak("p=s3cr3t%2Dvalue", "https://other.co.uk/")


def test_sites_are_told_by_the_public_suffix_list():
    assert is_same_site("https://app.bmw.de", "https://api.bmw.de") and is_same_site(
        "http://a.shop.co.uk", "http://shop.co.uk"
    )
    assert not is_same_site("https://a.github.io", "https://b.github.io")


def test_a_command_keeps_the_backslashes_of_a_windows_path():
    rules = Rules.of(RunOptions.of({"commands": [r"C:\Tools\jq.exe -r", r"my\ tool"]}))
    assert rules.commands == ((r"C:\Tools\jq.exe", "-r"), ("my tool",))
