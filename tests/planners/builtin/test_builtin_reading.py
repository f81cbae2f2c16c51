"""How the builtin navigator reads a goal against a page. One snapshot serves many wordings, all model-written."""

import pytest
from sites import Site

from surefoot.planners.builtin.asides import reason_not_to_begin
from surefoot.planners.builtin.goal import clauses_of
from surefoot.planners.builtin.login_wording import take_login
from surefoot.planners.builtin.moves import Situation
from surefoot.planners.builtin.reading import read

PAGE = """<title>New booking</title>
<nav><a href="/guests">Guests</a> <a href="/rooms">Rooms</a> <a href="/reports">Sales and Marketing</a>
  <input type="search" placeholder="Search"></nav>
<h1>New booking</h1>
<form method="post">
  <p><label>First name <input name="first"></label> <label>Last name <input name="last"></label>
  <p><label>E-mail address <input type="email"></label> <label>Telephone <input type="tel"></label>
  <p><label>Address <input name="address"></label> <label>Company <input name="company"></label>
  <p><label>Arrival date <input type="date"></label> <label>Nights <input type="number" value="1"></label>
  <p><label>Room type <select><option>Single<option>Double<option>Double with view</select></label>
     <label>Country <select><option>-<option>Guinea<option>Equatorial Guinea<option>Trinidad and Tobago</select></label>
  <fieldset><legend>Payment</legend>
    <label><input type="radio" name="pay" checked> Card</label> <label><input type="radio" name="pay"> Invoice</label></fieldset>
  <p><label><input type="checkbox"> Breakfast</label> <label><input type="checkbox" checked> Send me offers</label>
     <label><input type="checkbox"> I accept the terms and conditions</label>
  <p><label>Notes <textarea></textarea></label> <label>Passport scan <input type="file"></label>
  <p><button>Save</button> <button>Save and add another</button> <button type="button">Cancel</button>
</form>
<table><tr><th><th>Guest<th>Room<th></tr>
  <tr><td><input type="checkbox"><td><a href="/g/1">Bob Ray</a><td>101<td><button>Edit</button> <button>Delete</button>
  <tr><td><input type="checkbox"><td><a href="/g/2">Bobby Ray</a><td>102<td><button>Edit</button> <button>Delete</button>
  <tr><td><input type="checkbox"><td><a href="/g/3">Ann Lee</a><td>203<td><button>Edit</button> <button>Delete</button>
</table>"""


@pytest.fixture(scope="module")
async def snapshot(browser):
    with Site() as site:
        page = await browser.open(site.page("/", PAGE))
        yield await page._snapshotter.look()
        await page.close()


def moves(goal, snapshot):
    """Each move in short; a clause that is not understood as ?."""
    now, clauses, found, previous = Situation(snapshot, ("scan.pdf",)), clauses_of(goal), [], None
    while clauses:
        reading = read(clauses, now, previous)
        if not reading or reading.move.doubt:
            return "; ".join([*found, "?"])
        move, target = reading.move, reading.move.target
        values = [str(value) for name, value in move.params.items() if name != "target"]
        row = target and target.closest("row")
        if move.action != "nothing":
            found.append(
                " = ".join(
                    filter(None, [target and target.name + (f" of {row.text.split()[0]}" if row else ""), *values])
                )
            )
        found += (f"{each.target.name} = {each.params['text']}" for each in move.then if each.action == "fill")
        now.last, now.last_field = target, target if target and target.is_field else now.last_field
        now.subject = move.params.get("subject", now.subject)
        clauses, previous = clauses[reading.length :], reading.clause
    return "; ".join(found)


WORDINGS = """
type Ada into First name -> First name = Ada
enter "Ada" in the first name field -> First name = Ada
first name: Ada, surname: King -> First name = Ada; Last name = King
first name Ada last name King -> First name = Ada; Last name = King
name Ada King -> First name = Ada; Last name = King
company Acme and press Enter to send -> Company = Acme; Enter
First name = Ada; Last name = King -> First name = Ada; Last name = King
In the Company box, type Acme Ltd. -> Company = Acme Ltd
For the company put Acme -> Company = Acme
for Company, enter Acme -> Company = Acme
Put in Acme for the company -> Company = Acme
fill company in with Acme -> Company = Acme
fill in the company field: Acme -> Company = Acme
Fill out the form with first name Ada, last name King and phone 555-0101 -> First name = Ada; Last name = King; Telephone = 555-0101
fill in the form (first name Ada, last name King) -> First name = Ada; Last name = King
Fill in the details: first name Ada, email ada@example.com -> First name = Ada; E-mail address = ada@example.com
The company is Acme -> Company = Acme
company should be Acme -> Company = Acme
make the company Acme -> Company = Acme
set company to Marks and Spencer and nights to 3 -> Company = Marks and Spencer; Nights = 3
set the address to 12 High St, Leeds and save -> Address = 12 High St, Leeds; Save
set the address to 4 Road to Nowhere -> Address = 4 Road to Nowhere
change nights from 1 to 4 -> Nights = 4
bump the number of nights up to 4 -> Nights = 4
three nights -> Nights = 3
use ada@example.com -> E-mail address = ada@example.com
enter the email ada@example.com -> E-mail address = ada@example.com
enter my email (ada@example.com) -> E-mail address = ada@example.com
Enter the name "Ada" as the first name -> First name = Ada
arrival date 3 March 2031 -> Arrival date = 3 March 2031
pick March 3, 2031 as the arrival date -> Arrival date = March 3, 2031
add the note "No feathers, please." -> Notes = No feathers, please.
leave a note saying "Top floor" -> Notes = Top floor
clear the Nights field and type 5 -> Nights; Nights = 5
click in the company field and type Acme -> Company; Company = Acme
choose Double -> Room type = Double
select Double with view from the Room type dropdown -> Room type = Double with view
open the Room type dropdown and pick Double -> Room type = Double
from the country list choose Guinea -> Country = Guinea
choose Trinidad and Tobago as the country -> Country = Trinidad and Tobago
room type -> Double -> Room type = Double
switch the room type to double -> Room type = Double
set Payment to Invoice -> Invoice = True
payment: invoice -> Invoice = True
choose Invoice under Payment -> Invoice = True
click the Invoice radio button -> Invoice = True
tick Breakfast and untick offers -> Breakfast = True; Send me offers = False
check the box next to Breakfast -> Breakfast = True
breakfast: yes -> Breakfast = True
make sure Send me offers is unchecked -> Send me offers = False
turn offers off -> Send me offers = False
leave Breakfast unticked -> Breakfast = False
accept the terms and conditions -> I accept the terms and conditions = True
agree to the terms -> I accept the terms and conditions = True
attach scan.pdf -> Passport scan = scan.pdf
upload the file scan.pdf as the passport scan -> Passport scan = scan.pdf
click Save and add another -> Save and add another
company Acme, hit the blue Save button at the bottom of the page -> Company = Acme; Save
company Acme and submit the form -> Company = Acme; Save
company Acme. Leave everything else as it is. Save the booking. Thanks! -> Company = Acme; Save
Click Save after ticking Breakfast -> Breakfast = True; Save
Before saving, tick Breakfast -> Breakfast = True; Save
1) company Acme 2) tick Breakfast 3) save -> Company = Acme; Breakfast = True; Save
go to Sales and Marketing -> Sales and Marketing
open the Guests page from the top menu -> Guests
Can you open Rooms? -> Rooms
click Bob Ray -> Bob Ray of Bob
click Delete in Bob Ray's row -> Delete of Bob
press the edit button next to Ann Lee -> Edit of Ann
On the row for room 102 click Delete -> Delete of Bobby
delete Ann Lee -> Delete of Ann
find Ann Lee and click Edit -> Edit of Ann
tick the boxes for Bob Ray and Ann Lee -> select of Bob = True; select of Ann = True
select Ann Lee's row -> select of Ann = True
click the second Edit button -> Edit of Bobby
search for "sea view" -> Search = sea view
type sea view in the search bar and press Enter -> Search = sea view; Enter
click Delete -> ?
delete Rob Ray -> ?
delete Ann -> Delete of Ann
click Delete for Ann Leeds -> ?
set the company to something random -> ?
set the nickname to Bo -> ?
type your answer in Notes -> ?
company Acme, frobnicate the widget, save -> Company = Acme; ?
company Acme, then delete it -> Company = Acme; ?
"""


@pytest.mark.parametrize("case", WORDINGS.strip().splitlines())
def test_the_page_parses_the_sentence(snapshot, case):
    goal, _, expected = case.rpartition(" -> ")
    assert moves(goal, snapshot) == expected


@pytest.mark.parametrize(
    ("goal", "user", "rest"),
    [
        ("Log in as ada with {PW}, open Rooms", "ada", ["open Rooms"]),
        ("sign in (ada / {PW}) then open Rooms", "ada", ["open Rooms"]),
        ("Open Rooms. Username is ada@example.com, password is {PW}.", "ada@example.com", ["Open Rooms"]),
        ("Close her account (log in as admin with {PW})", "admin", ["Close her account"]),
        ("Login with password {PW} as ada and open Rooms", "ada", ["open Rooms"]),
        ("Log into the hotel admin as ada, password {PW}, click Log in, open Rooms", "ada", ["open Rooms"]),
        ("Logged in as ada ({PW}), open Rooms", "ada", ["open Rooms"]),
        ("creds: ada:{PW}\nopen Rooms", "ada", ["open Rooms"]),
        ("log in as user with {PW} and open Rooms", "user", ["open Rooms"]),
        ("Open Rooms using the login ada / {PW}", "ada", ["Open Rooms"]),
        ("Open Rooms as ada with password {PW}", "ada", ["Open Rooms"]),
        ("Sign in with ada as the username and {PW} as the password, open Rooms", "ada", ["open Rooms"]),
        ("log in as ada with password hunter2 and open Rooms", "ada", ["open Rooms"]),
        ("Add the user bob with password {PW}", None, None),
        ("Type ada into Username and {PW} into Password", None, None),
        ("Set the API key to {KEY}", None, None),
        ("set Key to {KEY} and click Save", None, None),
        (
            "Close her account without deleting it. Credentials are ada and {PW}.",
            "ada",
            ["Close her account", "without deleting it"],
        ),
        ("pw {PW}, login ada. open Rooms", "ada", ["open Rooms"]),
        ("Open Rooms. If you get the login page it's ada and {PW}.", "ada", ["Open Rooms"]),
        ("Could you sign in first (I'm ada, and the password is {PW}), then open Rooms", "ada", ["open Rooms"]),
        ("ada / {PW} to get in. open Rooms", "ada", ["open Rooms"]),
    ],
)
def test_a_login_is_found_wherever_it_is_put(goal, user, rest):
    login, without = take_login(goal)
    assert (login and login.user) == user
    assert [each.text for each in clauses_of(without)] == rest if login else without == goal


@pytest.mark.parametrize(
    ("goal", "refused"),
    [
        ("Delete it if it is older than a year", True),
        ("Tick all of them except Jazz and save", True),
        ("Click Delete and confirm if it asks", False),
        ('Type "if only" in Notes', False),
    ],
)
def test_a_condition_that_needs_judgement_stops_the_goal_before_it_begins(goal, refused):
    assert bool(reason_not_to_begin(clauses_of(goal))) == refused


@pytest.mark.parametrize(
    ("goal", "orders"),
    [
        ("The tester opens Surveys, selects Canteen and saves", ["open Surveys", "select Canteen", "save"]),
        ("When I open Articles and I press Update", ["open Articles", "press Update"]),
        ("Findings is then selected, and Submit is pressed", ["select Findings", "press Submit"]),
        ("Would you mind going to Suppliers and opening Elm?", ["go to Suppliers", "open Elm"]),
        ("Get it published", ["publish it"]),
        ("Order 17 needs to be cancelled", ["cancel Order 17"]),
        ("[ ] open Rooms\n[ ] tick SO-1038 and SO-1041", ["open Rooms", "tick SO-1038", "SO-1041"]),
        ("What I usually do is click Reports", ["click Reports"]),
        ("Types, opening hours 9-5", ["Types", "opening hours 9-5"]),
        ("A dialog is opened", ["A dialog is opened"]),
    ],
)
def test_steps_are_known_however_they_are_told(goal, orders):
    assert [each.text for each in clauses_of(goal)] == orders
