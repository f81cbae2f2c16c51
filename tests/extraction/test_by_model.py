import pytest

from surefoot.core.budget import Budget
from surefoot.core.options import ModelOptions
from surefoot.core.result import Usage
from surefoot.extraction.by_model import read_by_model
from surefoot.extraction.choose import Unfit
from surefoot.models.client import LanguageModel


async def test_parts_of_a_page_that_disagree_give_no_answer(model):
    def read(*answers):
        model.script(*({"found": True, "data": each} for each in answers))
        reader = LanguageModel(model.name, ModelOptions(), Budget(), Usage())
        return read_by_model(reader, "the cheapest kettle", "Much has been written of tea.\n" * 700, None, "")

    assert [await read(*each) for each in (("Jug", "Jug"), ("", "Urn"), ("Jug", None))] == ["Jug", "Urn", "Jug"]
    with pytest.raises(Unfit, match='both "Jug" and "Urn"'):
        await read("Jug", "Urn")
