"""Python as models write it. Each function's body is run as a program, and CPython's answer is the right one."""
# ruff: noqa

PEOPLE = [
    {"Name": "Bob", "City": "Kiel", "Due": "30"},
    {"Name": "ada", "City": "Bonn", "Due": "4"},
    {"Name": "Cy", "City": "Kiel", "Due": "120"},
]
clicked = []
click, number = clicked.append, int
rows = lambda: [dict(each) for each in PEOPLE]


def any_stops_at_the_first():
    return any(click(name) or True for name in ["Email", "Fax"])


def all_stops_at_the_first():
    return all(click(name) for name in ["Email", "Fax"])


def any_and_all_stop_inside_nested_loops():
    groups = [("skip", ["Post"]), ("send", ["Email", "Fax", "Post"]), ("send", ["Post"])]
    found = any(click(name) or name == "Fax" for kind, names in groups if kind == "send" for name in names)
    return [found, all(click(name) or name == "Email" for kind, names in groups[1:] for name in names if name)]


def any_and_all_give_booleans():
    return [any(row for row in rows()), any(n for n in []), all(n for n in []), all(n if n else "" for n in [1, 0])]


def any_leaves_the_rest_of_an_iterator():
    names, row = (each["Name"] for each in rows()), "outer"
    return [any((low := row.lower()) == "ada" and low for row in names), list(names), row]


def a_program_with_its_own_any():
    def any(items):
        return list(items)

    return any(n for n in [0, 1])


def next_takes_one():
    return next((name for name in ["Email", "Fax"] if not click(name)), None)


def a_generator_in_a_variable():
    sent = (click(name) or name for name in ["Email", "Fax", "Post"])
    first = next(sent)
    click("Post")
    return [first, next(sent)]


def a_generator_that_is_never_read():
    unused = (click(name) for name in ["Email"])
    return 1


def a_loop_that_breaks():
    for name in (click(each) or each for each in ["Email", "Fax"]):
        break
    return name


def any_of_a_map():
    return any(map(lambda name: click(name) or True, ["Email", "Fax"]))


def next_of_a_filter():
    return next(filter(lambda name: not click(name), ["Email", "Fax"]))


def a_map_of_a_step():
    return len(list(map(click, ["Email", "Fax"])))


def membership_in_a_generator():
    return ["Email" in (click(name) or name for name in ["Email", "Fax"]), 5 not in map(number, ["1", "2"])]


def enumerate_and_zip_are_lazy():
    for at, (name, n) in enumerate(zip((click(each) or each for each in ["Email", "Fax"]), [7, 8]), start=1):
        break
    return [at, name, n]


def islice_takes_no_more():
    from itertools import islice

    return list(islice((click(name) or name for name in ["Email", "Fax", "Post"]), 2))


def takewhile_and_dropwhile():
    import itertools as it

    big = lambda row: number(row["Due"]) > 10
    return [list(it.takewhile(big, rows())), list(it.dropwhile(big, rows())), list(it.islice(range(9), 1, None, 3))]


def chains():
    import itertools

    return [*itertools.chain((number(row["Due"]) for row in rows()), [1]), *itertools.chain.from_iterable([[2], [3]])]


def an_endless_source():
    import itertools

    for at, n in enumerate(itertools.count(5)):
        if at == 2:
            break
    return [n, next(n * n for n in itertools.count() if n > 3)]


def nested_loops_in_a_generator():
    pairs = (a + b for a in ["Email", "Fax"] if not click(a) for b in "xy" for _ in a[:1] if b != "x")
    return next(pairs)


def a_generator_is_used_up():
    dues = (number(row["Due"]) for row in rows())
    return [sum(dues), sum(dues)]


def generators_that_are_read_to_the_end():
    dues = lambda: (number(row["Due"]) for row in rows())
    a, b, *c = dues()
    found = [0]
    found += dues()
    found.extend(dues())
    return [a, c, found, max(dues()), sorted(set(dues())), "+".join(map(str, dues())), dict(zip("xyz", dues()))]


def a_generator_given_to_a_function():
    def first(items):
        for each in items:
            return each

    return first(click(name) or name for name in ["Email", "Fax"])


def a_generator_sees_a_later_value():
    limit = 100
    small = (n for n in [1, 50] if n < limit)
    limit = 10
    return list(small)


def a_walrus_in_a_generator():
    import re

    return next(m.group(1) for row in rows() if (m := re.match(r"(\d)\d\d", row["Due"])))


def a_walrus_in_a_sum():
    total = 0
    sum((total := total + n) for n in [1, 2])
    return total


def an_empty_next():
    try:
        found = any(next(iter([])) for _ in [1])
    except RuntimeError:
        found = "raised"
    return [found, next(iter([]), "none"), next(reversed([1, 2])), next(zip("a", "b")), next(enumerate("a"))]


def a_list_that_grows_in_its_loop():
    queue = [1]
    for at, n in enumerate(queue):
        if n < 3:
            queue.append(n + 1)
    return queue


def a_strict_zip():
    try:
        found = list(zip([1], [1, 2], strict=True))
    except ValueError:
        found = list(zip(*[[1, 2], [3, 4]]))
    return found


def a_row_is_a_dict():
    row = rows()[0]
    return [dict(row), isinstance(row, dict), len(row), {**row, "x": 1}, row | {"y": 2}, row == rows()[0], list(row)]


def rows_as_json():
    import json

    return [json.dumps(rows(), indent=1, sort_keys=True), json.loads(json.dumps(rows()[0])), str(rows()[0])]


def a_row_is_changed():
    row = rows()[0].copy()
    row.update(Due=1)
    del row["City"]
    return [row.pop("Name"), row.setdefault("Note", ""), row]


def a_row_fills_a_template():
    return ["{Name} of {City}".format(**rows()[0]), "%(Name)s" % rows()[0], "%s owes %5.2f" % ("a", 1)]


def a_row_is_matched():
    match rows()[0]:
        case {"City": "Kiel", "Name": name, **rest}:
            found = [name, rest]
    return found


def a_method_of_a_type():
    names = [row["Name"] for row in rows()]
    return [
        sorted(names, key=str.lower),
        list(map(str.strip, [" a "])),
        str.upper("a"),
        list(filter(str.isdigit, "a1")),
    ]


def a_method_of_a_value():
    import re

    order, dues, seen = ["b", "a"], {"a": 2, "b": 1}, set()
    add = seen.add
    add(1)
    return [
        sorted("ab", key=order.index),
        min(dues, key=dues.get),
        list(filter(re.compile("a").match, order)),
        list(seen),
    ]


def a_method_of_a_class():
    from datetime import date

    return [each.year for each in map(date.fromisoformat, ["2031-01-02"])]


def a_field_with_a_methods_name():
    from collections import namedtuple
    from dataclasses import dataclass

    @dataclass
    class Book:
        title: str
        url: str
        count: int = 0

    book, pair = Book("T", "u"), namedtuple("Pair", "items date")(1, 2)
    book.count += 1
    return [book.title, book.url, book.count, pair.items, pair.date]


def sorting_in_place():
    lists = {"all": rows()}
    lists["all"].sort(key=lambda row: (-number(row["Due"]), row["Name"]), reverse=True)
    return lists


def sorting_is_stable():
    return [row["Name"] for row in sorted(rows(), key=lambda row: row["City"], reverse=True)]


def an_itemgetter():
    import operator
    from operator import itemgetter

    return [sorted(rows(), key=itemgetter("City", "Name")), max(rows(), key=operator.itemgetter("Name"))]


def extremes():
    return [max([], default=None), min(3, 1), max(["4", "30"], key=number), min((r["Name"] for r in rows()), key=len)]


def grouping():
    from itertools import groupby

    return [[big, len(list(group))] for big, group in groupby(rows(), key=lambda row: number(row["Due"]) < 100)]


def counting():
    from collections import Counter, defaultdict

    totals = defaultdict(int)
    for row in rows():
        totals[row["City"]] += number(row["Due"])
    return [dict(totals), Counter(number(row["Due"]) > 9 for row in rows()).most_common(1)]


def statistics_of_a_column():
    import itertools, math, statistics

    dues = lambda: map(number, [row["Due"] for row in rows()])
    return [statistics.median(dues()), math.prod(dues()), list(itertools.accumulate(number(r["Due"]) for r in rows()))]


def reducing():
    from functools import partial, reduce

    return [reduce(lambda total, row: total + number(row["Due"]), rows(), 0), partial(number, "4")()]


def variables_with_the_names_of_built_ins():
    list, id, type, iter, len, range = 1, 2, 3, 4, 5, 6
    return [sorted(row["Name"] for row in rows()), any(n for n in [list, id, type, iter, len, range])]


def a_function_with_a_built_ins_name():
    def sum(items):
        return "mine"

    return [sum([1]), callable(sum), callable(1)]


def deleting():
    items, names = [0, 1, 2, 3, 4], {"a": 1, "b": 2}
    del items[0], names["a"]
    del items[1:3]
    return [items, names]


def f_strings():
    import datetime

    n, name, width = 1234.5, "é", 6
    return f"{n:,.2f} {name!r:>{width}} {{x}} {n=} {datetime.date(2031, 1, 2):%d %B} {None} {[1]} {f'{width:03}'} {0.25:.0%}"


def a_step_in_an_f_string():
    return f"{click('Email')} {', '.join(row['Name'] for row in rows())} {any(n for n in [1])}"


def text():
    return [
        "a-b".partition("-"),
        "ß".casefold(),
        "a b".title(),
        "7".zfill(3),
        "ab".removeprefix("a"),
        "a\nb".splitlines(),
        "abc"[::-1],
    ]


def regular_expressions():
    import re

    found = re.search(r"(?P<n>\d+)(?=€)", "a 12€", re.I)
    return [
        found["n"],
        found.groupdict(),
        re.findall(r"\w+", "é b"),
        re.sub(r"(a)", r"\1\1", "a"),
        re.split(r"[,;]", "a,b;c"),
    ]


def rounding():
    from decimal import ROUND_HALF_UP, Decimal

    return [
        round(2.5),
        round(2.675, 2),
        -7 // 2,
        divmod(7, -2),
        0.1 + 0.2,
        str(Decimal("2.665").quantize(Decimal("0.01"), ROUND_HALF_UP)),
    ]


def dates():
    from datetime import date, datetime, timedelta

    day = datetime.strptime("3 May 2031", "%d %B %Y").date()
    return [
        str(day + timedelta(days=30)),
        (day - date(2031, 1, 1)).days,
        day.weekday(),
        day.strftime("%V"),
        datetime.today().year > 2000,
    ]


def sets():
    cities = {row["City"] for row in rows()}
    return [sorted(cities - {"Kiel"}), sorted(cities | {"Ulm"}), list(dict.fromkeys(row["City"] for row in rows()))]


def exceptions():
    said = []
    for make in (lambda: int("x"), lambda: {}["a"], lambda: [][0], lambda: 1 / 0):
        try:
            make()
        except (ValueError, LookupError, ArithmeticError) as error:
            said.append(f"{type(error).__name__}: {error}")
        finally:
            said.append("next")
    return said


def an_optional_import():
    try:
        import no_such_module
    except ImportError:
        no_such_module = None
    return [no_such_module]


def loops_with_else():
    for row in rows():
        if row["Name"] == "Nobody":
            break
    else:
        click("Fax")
    while (n := len([1])) > 1:
        pass
    return n


def closures_and_defaults():
    def counter(start=0, *more, step=1, **named):
        def count():
            nonlocal start
            start += step
            return start

        return count

    count = counter(step=2)
    return [count(), count(), [each() for each in [lambda n=n: n for n in range(2)]]]


def annotations():
    from typing import Optional

    def first(items: list[dict[str, str]]) -> Optional[str]:
        return items[0]["Name"]

    names: list[str] = [first(rows())]
    return names


def classes():
    class Base:
        def __init__(self, name):
            self.name = name

        def send(self):
            click(self.name)
            return self.name

    class Child(Base):
        pass

    send = Child("Fax").send
    return [send(), 1 < 2 <= 2]


def a_context_manager():
    class Sending:
        def __enter__(self):
            click("Email")

        def __exit__(self, *_):
            click("Post")

    with Sending():
        click("Fax")
    return 1


def copies():
    import copy

    first = rows()
    second = copy.deepcopy(first)
    second[0]["Name"] = "Di"
    return [first[0], second[0], first.index(first[2]), first[1] in second]


def a_main_guard():
    def main():
        return len(rows())

    found = main() if __name__ else 0
    return found


def a_method_named_like_a_lists():
    class Sender:
        def extend(self, names):
            return next(names)

    return Sender().extend(click(name) or name for name in ["Email", "Fax"])


def comma_separated_text():
    import csv

    return list(csv.DictReader(line for line in ["a,b", '1,"2,3"']))
