"""Numbers and dates, as languages write them. No browser is needed."""

import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import pytest
from babel import dates, numbers

from surefoot.core.text import says
from surefoot.extraction.values import Notation

LANGUAGES = "en en_GB en_IN de de_CH fr fr_CA es es_MX it pt nl sv da fi pl cs hu ro ru uk el tr he hi vi id ja ko zh"


@pytest.mark.parametrize(
    ("text", "language", "column", "number"),
    [
        ("12.400 €", "de", [], "12400"),
        ("12.400 €", "", ["980,50 €"], "12400"),
        ("12.400 €", "en", ["980,50 €"], "12400"),
        ("12.400", "pt-br", [], "12400"),
        ("12.400", "en", [], "12.4"),
        ("1,250", "de", [], "1.25"),
        ("1,259 €", "de", ["0,999 €"], "1.259"),
        ("$1,250", "", [], "1250"),
        ("12,400円", "ja", [], "12400"),
        ("￥１２，４００", "ja", [], "12400"),
        ("1,23,456.50", "", [], "123456.5"),
        ("CHF 1’234.–", "", [], "1234"),
        ("1.234,- €", "", [], "1234"),
        ("5.00-", "", [], "-5"),
        ("1.234,50- €", "", [], "-1234.5"),
        ("€ 12,50-", "nl", [], "-12.5"),
        ("Saldo -£5", "en", [], "-5"),
        ("(1,250)", "en", ["3,400"], "-1250"),
        ("(1,250)", "en", ["(34)"], "1250"),
        ("1,2 Mio. €", "de", [], "1200000"),
        ("3.5万円", "ja", [], "35000"),
        ("12.400 €", "", [], None),
        ("12.400 €", "en", [], None),
        ("12.400 €", "not a tag", [], None),
        ("12.400", "en", ["850"], None),
        ("1.250", "de", ["1,5", "2.5"], None),
        ("$1,250", "de", ["12,50 €"], None),
        ("1,250", "es", [], None),
        ("7 mil millones", "es", [], None),
        ("50.00 CR", "en", [], None),
        ("▲500", "ja", [], None),
    ],
)
def test_a_number_is_right_or_is_not_given(text, language, column, number):
    assert Notation([text, *column], language).number(text) == (number and Decimal(number))


@pytest.mark.parametrize(
    ("text", "language", "column", "day"),
    [
        ("2026/12/28", "", [], "2026-12-28"),
        ("2026年12月28日(月)", "", [], "2026-12-28"),
        ("28.12.26", "de", [], "2026-12-28"),
        ("3. März 2026", "de", [], "2026-03-03"),
        ("mar. 1er déc. 2026", "fr", [], "2026-12-01"),
        ("3 listopada 2026", "pl", [], "2026-11-03"),
        ("3. listopada 2026.", "hr", [], "2026-10-03"),
        ("Mar 3, 2026", "fi", [], "2026-03-03"),
        ("3 Jan 2026 14.05.00", "id", [], "2026-01-03"),
        ("03/04/2031", "fr", [], "2031-04-03"),
        ("03/04/2031", "fr", ["12/25/2031"], "2031-03-04"),
        ("03.04.2031", "", ["12.25.2031"], "2031-03-04"),
        ("03/04/2031", "en-us", [], None),
        ("26/12/28", "ja", [], None),
        ("3 listopada 2026", "", [], None),
        ("28/12/2569", "th", [], None),
        ("31.02.2026", "de", [], None),
        ("3–5 May 2026", "en", [], None),
        ("2026-01-03 to 2026-01-05", "en", [], None),
    ],
)
def test_a_date_is_right_or_is_not_given(text, language, column, day):
    assert Notation([text, *column], language).day(text) == (day and date.fromisoformat(day))


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_what_a_language_writes_is_read_back(language):
    notation = Notation(language=language)
    for amount in map(Decimal, ("12400", "-12400", "1234567.89", "-0.5")):
        assert notation.number(numbers.format_decimal(amount, locale=language)) == amount
        for style in ("standard", "accounting"):
            assert notation.number(numbers.format_currency(amount, "EUR", locale=language, format_type=style)) == amount
    for moment in (datetime(2026, month, day, 14, 5) for month in range(1, 13) for day in (3, 28)):
        for style in ("medium", "long", "full"):
            assert notation.day(dates.format_datetime(moment, style, locale=language)) == moment.date()


def test_babel_is_not_loaded_until_it_is_needed():
    code = "import sys, surefoot.programs.readings; sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("text", "phrase", "is_said"),
    [
        ("変更を保存しました。", "保存しました", True),
        ("注文SO-1098を削除しました", "SO-1098", True),
        ("注文SO-10981を削除しました", "SO-1098", False),
        ("ファイルアップロードが完了しました", "アップロードが完了", True),
        ("订单已成功提交", "成功提交", True),
        ("주문이 저장되었습니다", "저장", True),
        ("บันทึกข้อมูลเรียบร้อยแล้ว", "เรียบร้อย", True),
        ("パンを追加しました", "パン", True),
        ("バンを追加しました", "パン", False),
        ("フライパンを追加しました", "パン", False),
        ("Unpaid", "paid", False),
    ],
)
def test_a_phrase_is_found_in_a_sentence_with_no_spaces(text, phrase, is_said):
    assert says(text, phrase) is is_said
