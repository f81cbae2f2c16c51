"""`surefoot model`, against local stand-ins for the providers, for Ollama and for OpenAI's sign-in."""

import base64
import hashlib
import io
import json
import ssl
import subprocess
import sys
import threading
import time
import urllib.request
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
import trustme
from scripted_models import Fault, ScriptedModel, call
from sites import as_json

from surefoot.cli.model import model as command
from surefoot.core.errors import ModelError, UsageError
from surefoot.core.settings import settings

PLAN = "offline_access chatgpt.tokens.use.direct"


@pytest.fixture(autouse=True)
def willing(model, monkeypatch):
    monkeypatch.delenv("OPENROUTER_API_KEY", raising=False)
    model.script(call("exec", code="print(2 + 2)"))
    model.route("GET", "/api/tags", as_json({"models": [{"name": "qwen3:8b"}]}))


def types(monkeypatch, line):
    terminal = io.StringIO(line)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)


def test_it_shows_what_the_machine_has_and_spends_nothing(model, monkeypatch, capsys):
    monkeypatch.delenv("GOOGLE_API_KEY")
    types(monkeypatch, "\n")
    command()
    shown = capsys.readouterr().out
    assert "ollama:qwen3:8b" in shown and "ANTHROPIC_API_KEY is set; $" in shown and "sign in with ChatGPT" in shown
    assert "google:" not in shown and "scripted" not in shown
    assert (model.requests, settings().model) == ([], None)


def test_a_choice_is_tried_once_and_kept_until_forgotten(model, monkeypatch):
    types(monkeypatch, "1\n")
    command()
    assert (len(model.requests), settings().model) == (1, "anthropic:claude-sonnet-5-5")
    with monkeypatch.context() as patched:
        patched.setenv("SUREFOOT_MODEL", "ollama:other")
        assert settings().model == "ollama:other"
    command(forget=True)
    assert settings().model is None


def test_a_model_that_does_not_work_is_not_kept(model, capsys):
    command("ollama:qwen3:8b")
    assert "only 4,096 tokens" in capsys.readouterr().err
    model.script(Fault(401, "Incorrect API key provided."))
    with pytest.raises(ModelError, match="Incorrect API key"):
        command("openai:gpt-6-luna")
    for name, fix in (("gpt-6-luna", "PROVIDER:NAME"), ("openai-chatgpt:gpt-6-luna", "surefoot model chatgpt")):
        with pytest.raises(UsageError, match=fix):
            command(name)
    assert settings().model == "ollama:qwen3:8b"


def jwt(**claims):
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.x"


class SignIn:
    """OpenAI's side of the sign-in, and a user who agrees to `scope`."""

    scope = PLAN

    def __init__(self):
        self.asked, self.issued = {}, []

    def visit(self, url):
        self.asked = dict(parse_qsl(urlsplit(url).query))
        answer = urlencode({"state": self.asked["state"], "code": "c", "client_id": "client-7"})
        threading.Thread(target=self._come_back, args=(f"{self.asked['redirect_uri']}?{answer}",), daemon=True).start()

    def _come_back(self, url):
        for _ in range(600):
            try:
                return urllib.request.urlopen(url).close()
            except OSError:
                time.sleep(0.05)
        return None

    def tokens(self, seen):
        if verifier := seen.fields.get("code_verifier"):
            challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
            assert challenge == self.asked["code_challenge"]
        # The first token has run out already, so that the first call has to refresh it.
        self.issued.append(jwt(exp=time.time() + 3600 * len(self.issued)))
        who = {"iss": "https://auth.openai.com", "aud": "client-7", "sub": "u", "nonce": self.asked["nonce"]}
        tokens = {"access_token": self.issued[-1], "refresh_token": f"refresh-{len(self.issued)}", "scope": self.scope}
        return as_json(tokens | {"id_token": jwt(**who, exp=time.time() + 3600)})


@pytest.fixture
def openai(site, monkeypatch, tmp_path):
    sign_in, authority, api = SignIn(), trustme.CA(), ScriptedModel()
    authority.issue_cert("127.0.0.1").configure_cert(tls := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH))
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    api.socket = tls.wrap_socket(api.socket, server_side=True)
    api.script(call("exec", code="print(2 + 2)"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr("webbrowser.open", sign_in.visit)
    for name, url in {
        "_AUTHORIZE_URL": f"{site.url}/authorize",
        "_TOKEN_URL": site.route("POST", "/token", sign_in.tokens),
        "_BASE_URL": f"https://127.0.0.1:{api.server_port}/v1",
    }.items():
        monkeypatch.setattr(f"pydantic_ai.providers.openai_chatgpt.{name}", url)
    with api:
        yield sign_in, api


def test_signing_in_with_chatgpt_keeps_fresh_tokens_for_their_owner_alone(openai, home, capsys):
    sign_in, api = openai
    command("chatgpt")
    assert settings().model == "openai-chatgpt:gpt-6.1-terra"
    assert [{name.lower(): value for name, value in each.headers.items()}["authorization"] for each in api.seen] == [
        f"Bearer {sign_in.issued[1]}"
    ]
    kept = home / "settings" / "chatgpt-tokens"
    assert "refresh-2" in kept.read_text() and kept.stat().st_mode & 0o777 == 0o600
    assert "refresh-" not in "".join(capsys.readouterr())
    command(forget=True)
    assert not kept.exists()


def test_a_sign_in_that_withholds_the_plan_is_asked_again_under_the_same_registration(openai):
    sign_in, api = openai
    sign_in.scope = "offline_access"
    with pytest.raises(ModelError, match="not allowed"):
        command("chatgpt")
    assert (api.requests, settings().model) == ([], None)
    host, sign_in.scope = sign_in.asked["ext_agent_host_id"], PLAN
    command("chatgpt")
    assert [sign_in.asked[each] for each in ("client_id", "prompt", "ext_agent_host_id")] == [
        "client-7",
        "consent",
        host,
    ]


ROWS = """
import asyncio, sys
from pydantic_ai.messages import ModelRequest
from pydantic_ai.providers import openai_chatgpt
from surefoot.core.budget import Budget
from surefoot.core.options import ModelOptions
from surefoot.core.result import Usage
from surefoot.models.client import LanguageModel

async def main():
    rows = [LanguageModel("openai-chatgpt:gpt-6.1-terra", ModelOptions(), Budget(), Usage()) for _ in range(3)]
    print("ready", flush=True)
    input()
    await asyncio.gather(*(each.converse([ModelRequest.user_text_prompt("Go on.")], []) for each in rows))

openai_chatgpt._TOKEN_URL, openai_chatgpt._BASE_URL = sys.argv[1:]
asyncio.run(main())
"""


def test_parallel_rows_in_several_processes_spend_the_refresh_token_once(openai, site):
    _, api = openai
    fresh, spent = jwt(exp=time.time() + 3600), []

    def refresh(seen):
        spent.append(seen.fields["refresh_token"])
        return as_json({"access_token": fresh, "refresh_token": "second"})

    tokens = {"client_id": "client-7", "access_token": jwt(exp=1), "refresh_token": "first", "scope": PLAN}
    settings().keep("chatgpt-tokens", json.dumps(tokens))
    line = [
        sys.executable,
        "-c",
        ROWS,
        site.route("POST", "/refresh", refresh),
        f"https://127.0.0.1:{api.server_port}/v1",
    ]
    workers = [subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for _ in range(2)]
    assert [each.stdout.readline() for each in workers] == [b"ready\n"] * 2
    for each in workers:
        each.stdin.write(b"\n")
    for each in workers:
        each.communicate()
    assert spent == ["first"]
    assert [each.headers["Authorization"] for each in api.seen] == [f"Bearer {fresh}"] * 6
