import pytest

from surefoot.core.budget import Budget
from surefoot.core.options import ModelOptions
from surefoot.core.result import Usage


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("surefoot.models.client.RETRY_DELAYS", (0, 0, 0))


@pytest.fixture
def client(model):
    """Makes the client of a model that the scripted server plays."""
    from surefoot.models.client import LanguageModel

    def client(name, *script, **options):
        model.script(*script)
        return LanguageModel(name, ModelOptions(**options), Budget(max_cost=options.get("max_cost")), Usage())

    return client
