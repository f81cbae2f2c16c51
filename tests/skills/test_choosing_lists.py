"""Which list `rows` gives where a page has several."""


def section(title, *names):
    tools = (
        "<div class=tools><button aria-label=Edit style=height:20px></button><button aria-label=Delete></button></div>"
    )
    cards = "".join(
        f"<div class=sig-item style='display:flex'><span>{each} as the label says, with a glass of water</span>{tools}</div>"
        for each in names
    )
    return f"<div class=group><div class=head>{title} ({len(names)})</div>{cards}</div>"


def table(title, *names):
    return f"<h2>{title}</h2><table><tr><th>Name<th>Town{''.join(f'<tr><td>{each}<td>Rye' for each in names)}</table>"


async def names_in(driver, what=None):
    outcome = await driver.do("rows", **({"what": what} if what else {}))
    assert outcome.ok, outcome
    return [next(iter(each["cells"].values())).partition(" as ")[0] for each in outcome.data]


async def test_words_that_name_none_of_several_lists_are_refused(show, driver):
    await show("<h1>Requests</h1>" + table("To do", "Ann", "Bob") + table("Finished", "Cy", "Di", "Ed"))
    outcome = await driver.do("rows", what="Pending")
    assert (outcome.refusal, "To do" in outcome.summary, "Finished" in outcome.summary) == ("ambiguous", True, True)
    assert await names_in(driver, "To do") == ["Ann", "Bob"]


async def test_the_only_list_needs_no_name(show, driver):
    await show(table("Kunden", "Ann", "Bob"))
    assert await names_in(driver, "customers") == ["Ann", "Bob"]


async def test_a_section_is_named_by_its_first_line_and_one_with_a_single_card_is_not_left_out(show, driver):
    groups = (
        section("Oral", "Take one", "Take two", "Take three"),
        section("Nasal", "Spray"),
        section("Eye", "Drop", "Rinse"),
    )
    await show(f"<main><h1>Directions</h1><div>{''.join(groups)}</div></main>")
    assert await names_in(driver) == ["Take one", "Take two", "Take three", "Spray", "Drop", "Rinse"]
    assert await names_in(driver, "Eye") == ["Drop", "Rinse"]


async def test_the_cross_of_a_message_after_a_list_is_no_sign_of_more(show, driver):
    await show(table("Kunden", "Ann", "Bob", "Cy", "Di") + "<div>Gespeichert <button>×</button></div>")
    assert await names_in(driver) == ["Ann", "Bob", "Cy", "Di"]


async def test_a_choice_of_page_size_beside_the_page_numbers_is_no_later_page(page, site):
    def listing(seen):
        at = int(seen.fields.get("page", 1))
        numbers = " ".join(f"<b>{each}</b>" if each == at else f"<a href='/?page={each}'>{each}</a>" for each in (1, 2))
        shown, names = ("1-10", range(10)) if at == 1 else ("11-12", range(10, 12))
        return (
            table("Kunden", *(f"K{each}" for each in names))
            + f"<p>{numbers} ({shown}/12) <b>10</b> <a href='/?per_page=50'>50</a></p>"
        )

    result = await page.exec("done(len(rows()))", url=site.page("/", listing))
    assert result.answer == "12", result.reason
