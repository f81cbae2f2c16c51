"""A password that a goal spells out."""

import pytest
from office import PASSWORD, Office
from scripted_models import change, program

from surefoot.policy.passwords import passwords_in, users_in


@pytest.mark.parametrize(
    "goal",
    [
        "log in as ada with Tide-4!x and cancel the order",
        "Sign in to example.com as ada using Tide-4!x.",
        "Cancel the order (user ada, password Tide-4!x)",
        "My password is Tide-4!x. Cancel the order.",
        "The password for the shop is 'Tide-4!x'",
        "pw: Tide-4!x; cancel it",
        "type Tide-4!x into the Password field",
        'set "New password" to Tide-4!x',
        "creds: ada/Tide-4!x",
        "Melde dich an, das Passwort ist Tide-4!x",
        "パスワードはTide-4!x。",
    ],
)
def test_it_is_found_however_it_is_put(goal):
    assert passwords_in(goal) == {"Tide-4!x"}


@pytest.mark.parametrize(
    "goal",
    [
        "Reset the password for Bob",
        "log in as ada with {PW}",
        "open the password page",
        "Sign in as ada, password {PW}",
        "Log in (username ada, password {PW})",
        "Log in with password {PW}",
    ],
)
def test_other_words_are_left_alone(goal):
    assert passwords_in(goal) == set()


def test_rows_that_log_in_as_two_people_are_told_apart():
    assert [users_in(f'Log in as "{each}" with {{PW}}, add Oak') for each in ("ada", "bo")] == [("ada",), ("bo",)]


@pytest.mark.parametrize("told", [f"password {PASSWORD}", f"the word {PASSWORD}"])
@pytest.mark.parametrize("is_an_input", [False, True])
async def test_it_stays_out_of_the_store_when_a_model_has_the_goal(page, site, model, tmp_path, told, is_an_input):
    office = Office(site, wants_login=True)
    named = f'inputs = {{"word": "{PASSWORD}"}}\nlog_in("mara", inputs["word"])'
    model.script(
        program(named if is_an_input else f'log_in("mara", "{PASSWORD}")', change('click("Delete", row="Bob Lind")'))
    )
    result = await page.run(f"I am mara, with {told}. Bob Lind has left.", url=office.url, model=model.name)
    assert result.status == "done", result.reason
    assert not [each for each in tmp_path.rglob("*") if each.is_file() and PASSWORD.encode() in each.read_bytes()]
