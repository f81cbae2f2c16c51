"""The service in this process, on a folder of recipes for a back office."""

import contextlib
import socket

import pytest
from accounts_site import PASSWORD, AccountsSite
from serving import TOKEN, Client, wait_for, write_chore
from sites import Site

from surefoot.service.server import serving
from surefoot.service.service import Config, Service
from surefoot.store.opening import open_store


@pytest.fixture
def office(site, monkeypatch):
    monkeypatch.setenv("PASSWORD", PASSWORD)
    return AccountsSite(site)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "recipes").mkdir()
    return tmp_path / "recipes"


@pytest.fixture
def chore(folder, office):
    return lambda name, program, **fields: write_chore(folder, name, office, program, **fields)


class Inbox(Site):
    """Receives alerts."""

    @property
    def titles(self):
        return [each["title"] for each in self.posts()]

    def wait_for(self, title):
        return wait_for(lambda: [each for each in self.posts() if each["title"] == title])[-1]


@pytest.fixture
def inbox():
    with Inbox() as inbox:
        yield inbox


@pytest.fixture
def start(folder, inbox):
    """Gives a context manager, inside which the service runs."""

    @contextlib.contextmanager
    def start(**config):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            usual = {"secrets": ["PASSWORD"], "alerts": [inbox.url.replace("http", "json")]}
            service = Service(Config(folder, url, **usual | config), open_store())
            with serving(service, listener, TOKEN), Client(url) as client:
                client.service = service
                yield client

    return start


@pytest.fixture
def api(start, office):
    with start() as client:
        yield client
