"""A password or card number in a goal or a cell reaches its site, and neither the queue, the store nor the terminal."""

import json
from dataclasses import replace

import pytest
from records_site import GOAL, PASSWORD, people

from surefoot.batch.passwords import HeldPasswords, lacks_its_passwords, masked
from surefoot.batch.program_inputs import password_inputs
from surefoot.core.errors import UsageError
from surefoot.policy.secrets import MASK
from surefoot.programs.source import Program

CARD = "4111 1111 1111 1111"
PROGRAM = """key = inputs["Key"]
log_in("mara", key)
fill_form({"Name": inputs["Name"], "Email": inputs["Email"]}, submit="Save")
done(answer=f"{key} {inputs['Name']}")"""


def places_of(value, home, *summaries):
    printed = json.dumps([each | {"written": None} for each in summaries])
    files = [each.name for each in home.rglob("*") if each.is_file() and value.encode() in each.read_bytes()]
    return files + ["the output"] * (value in printed)


def test_a_password_written_in_the_goal(batch, records, home):
    told = batch(people(3), goal=GOAL.replace("{PASSWORD}", "password " + PASSWORD))
    assert (told["code"], len(records.names)) == (0, 3), told["aside"]
    assert places_of(PASSWORD, home, told) == []


@pytest.mark.parametrize("kind", ["goal", "program"])
def test_a_cell_that_is_typed_as_the_password_and_a_card_number(batch, records, home, tmp_path, monkeypatch, kind):
    monkeypatch.setenv("PASSWORD", "another-one")
    (path := tmp_path / "add.py").write_text(PROGRAM)
    goal = str(path) if kind == "program" else GOAL.replace("{PASSWORD}", "{Key}")
    rows = [each | {"Key": PASSWORD} for each in people(3)]
    rows[0]["Name"], rows[2]["Name"] = CARD, "5555555555554444"
    told = [batch(rows, "--dry-run", goal=goal), batch(rows, goal=goal), batch(rows, goal=goal, name="again.csv")]
    assert ([each["code"] for each in told], records.names) == ([0, 0, 2], [each["Name"] for each in rows]), told
    for value in (PASSWORD, CARD, CARD.replace(" ", "+"), rows[2]["Name"]):
        assert places_of(value, home, *told) == [], value


def test_a_card_number_is_not_mixed_up_with_the_logins_secret(batch, records):
    rows = [each | {"Name": card} for each, card in zip(people(2), (CARD, "5555555555554444"), strict=True)]
    assert (batch(rows)["code"], records.names) == (0, [each["Name"] for each in rows])


def test_one_recipe_serves_rows_that_each_have_a_password_and_a_card(batch, records):
    cards = [CARD, "5555555555554444", "4012888888881881"]
    rows = [each | {"Key": PASSWORD, "Name": card} for each, card in zip(people(3), cards, strict=True)]
    told = batch(rows, goal=GOAL.replace("{PASSWORD}", "{Key}"))
    assert (told["code"], records.names, told["usage"]["planned_rows"]) == (0, cards, 1)


def test_each_row_logs_in_with_its_own_password(batch, records, home):
    logins = [("mara", PASSWORD), ("tomas", "Wr0ng & odd"), ("tomas", PASSWORD)]
    rows = [each | {"User": user, "Key": key} for each, (user, key) in zip(people(3), logins, strict=True)]
    told = batch(rows, goal=GOAL.replace("mara with {PASSWORD}", "{User} with {Key}"))
    assert [
        (each.fields["user"], each.fields["password"]) for each in records.site.seen if each.fields.get("user")
    ] == logins
    assert (records.added_by, told["usage"]["planned_rows"]) == (["mara", "tomas"], 1)
    assert places_of("Wr0ng", home, told) == []


@pytest.mark.parametrize("header", ["Password", "new_password", "Passwort", "Mot de passe"])
def test_a_cell_under_a_passwords_header_is_typed_as_written_and_not_stored(plan, header):
    options = {"url": f"https://shop.example/?key={{{header}}}"}
    read = plan(f'Name,{header}\nAnn,"1,234.5"\n', f"add {{Name}} {{{header}}}", options=options)
    (job,), held = read.jobs.values(), HeldPasswords()
    stored = held.hidden_in(job)
    assert (job.passwords, read.notices) == (["1,234.5"], []) and "234.5" not in json.dumps(stored)
    assert held.job_from(stored) == job and not lacks_its_passwords(job)
    later = HeldPasswords()
    later.hidden_in(replace(job, passwords=["another row's"]))
    assert lacks_its_passwords(later.job_from(stored))


@pytest.mark.parametrize(
    "content", ["Password,Name\nplum-77,Ann,Lee\n", "Password,Name\n4.77E+15,Ann\n", "Password,Name\nplum-77ð,Ann\n"]
)
def test_a_refusal_quotes_no_password(plan, content):
    with pytest.raises(UsageError, match="line 2") as refusal:
        plan(content.encode("cp1252"), "add {Name} {Password}")
    assert "77" not in str(refusal.value).rpartition("rows.csv")[2]


def test_other_long_numbers_are_no_cards(plan):
    jobs = plan("A\n4111111111111112\n4006381333931\n", "add {A}").jobs.values()
    assert [each.passwords for each in jobs] == [[], []]


@pytest.mark.parametrize(
    "code",
    [
        'log_in(user=inputs["User"], password=inputs.get("Key").strip())',
        'user, key = inputs["User"], inputs["Key"]\nlog_in(user, key)',
        'def enter(a, b):\n    log_in(a, b)\nenter(inputs["User"], inputs["Key"])',
        'fill_form({"Name": inputs["User"], "New password": inputs["Key"]})',
    ],
)
def test_a_programs_password_is_traced_to_its_input(code):
    assert password_inputs(Program(code)) == {"Key"}


def test_a_token_in_the_start_address(batch, records, home):
    records.url += "?access_token=9f2c41aa07be53d8"
    told = [batch(people(2), "--dry-run"), batch(people(2))]
    assert (told[1]["code"], len(records.names), told[1]["usage"]["planned_rows"]) == (0, 2, 1), told
    assert any(each.fields == {"access_token": "9f2c41aa07be53d8"} for each in records.site.seen)
    assert places_of("9f2c41aa07be53d8", home, *told) == []


def test_a_header_that_only_mentions_a_password_hides_no_plain_value(plan):
    read = plan("Name,Send password,Pass mark\nAnn,yes,40\n", "add {Name}, {Send password}, {Pass mark}")
    assert [job.passwords for job in read.jobs.values()] == [[]]


@pytest.mark.parametrize(
    ("password", "shown"),
    [("Wr0ng & odd", "Wr0ng+%26+odd"), (CARD, CARD.replace(" ", "-")), ("admin", "admin"), ("a&b", "a%26b")],
)
def test_a_password_is_masked_however_plain_it_is_and_however_a_site_encodes_it(password, shown):
    assert masked({"reason": f"saw {shown} there"}, [password]) == {"reason": f"saw {MASK} there"}
