"""Four chores in Korean."""

import time
from datetime import date, timedelta

from chore import Chore, attachment, cells, digits, lines, part, redirect, table

PEOPLE = ["김민수", "김민서", "이지은", "박서준", "최유진", "정하늘", "강도윤"]


class Korean(Chore):
    lang = "ko"
    menu = ("홈", "업무관리", "통계", "환경설정")


class Payments(Korean):
    """Add up what was paid from April on. Page numbers come in blocks of five and post the search form."""

    title = "결제 내역"
    program = """
paid = [row for row in rows() if row["상태"] == "결제완료" and date(row["결제일"]) >= date("2031-04-01")]
done(data=sum(number(row["결제금액"]) for row in paid))
"""

    def seed(self):
        return {
            f"P{31_000 + n}": (date(2031, 2, 20) + timedelta(n), 9000 + n * 13_700 % 240_000, n % 5 != 2)
            for n in range(63)
        }

    def answer(self):
        return sum(won for day, won, paid in self.before.values() if paid and day >= date(2031, 4, 1))

    def serve(self, request):
        def link(number, text):
            return f'<a href="#" onclick="fn_link_page({number}); return false;">{text}</a>'

        page = int(request.get("pageIndex", "1"))
        rows = [
            (key, f"{day.year}. {day.month}. {day.day}.", f"{won:,}원", "결제완료" if paid else "결제취소")
            for key, (day, won, paid) in part(self.records.items(), page)
        ]
        block = range(1, 6) if page <= 5 else range(6, 8)
        pager = [link(1, "[처음]"), link(5 if page > 5 else 1, "[이전]")]
        pager += [f"<strong>{n}</strong>" if n == page else link(n, n) for n in block]
        pager += [link(6 if page <= 5 else 7, "[다음]"), link(7, "[마지막]")]
        return self.page(
            f'<form name="listForm" method="post" action="/pay/selectPayList.do"><input type="hidden" name="pageIndex" '
            f'value="{page}"><input type="hidden" name="menuNo" value="2010"><input name="searchKeyword" title="검색어"> '
            "<button>검색</button></form><p>총 <b>63</b>건</p>"
            + table(["결제번호", "결제일", "결제금액", "상태"], rows)
            + f'<div class="paging">{" ".join(pager)}</div>'
            "<script>function fn_link_page(n) { document.listForm.pageIndex.value = n; document.listForm.submit(); }</script>"
        )

    def reference(self, page):
        rows = cells(page)
        for name in ("2", "3", "4", "5", "[다음]", "7"):
            with page.expect_navigation():
                page.get_by_role("link", name=name).click()
            rows += cells(page)
        return sum(digits(won) for _, day, won, state in rows if state == "결제완료" and digits(day.split()[1]) >= 4)


class Inquiries(Korean):
    """Give the titles of unanswered inquiries. More load as the page scrolls, and a style cuts the titles."""

    title = "고객 문의"
    program = """
done(data={row["번호"]: row["제목"] for row in rows() if row["답변상태"] == "미답변"})
"""

    def seed(self):
        titles = [
            "주문한 상품이 아직 도착하지 않았는데 배송 조회가 되지 않습니다",
            "환불 요청",
            "세금계산서를 다른 사업자 번호로 다시 발행해 주실 수 있나요",
        ]
        return {str(900 - n): (titles[n % 3], PEOPLE[n % 7], "답변완료" if n % 4 else "미답변") for n in range(70)}

    def answer(self):
        return {key: title for key, (title, _, state) in self.before.items() if state == "미답변"}

    def serve(self, request):
        rows = [
            (key, f'<a class="cut" href="/qna/{key}">{title}</a>', who, state)
            for key, (title, who, state) in self.records.items()
        ]
        if request.path == "/qna":
            time.sleep(0.6)
            return lines([row for row in rows if row[0] < request.get("lastId")][:25])
        return self.page(
            "<style>.cut{display:block;width:200px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis}</style>"
            + table(["번호", "제목", "작성자", "답변상태"], rows[:25])
            + """<div id="end" style="height:24px"></div><script>
const body = document.querySelector("tbody"), watcher = new IntersectionObserver(async ([seen]) => {
  if (!seen.isIntersecting || end.textContent) return;
  end.textContent = "불러오는 중...";
  const more = await (await fetch("/qna?lastId=" + body.lastChild.cells[0].textContent)).text();
  body.insertAdjacentHTML("beforeend", more);
  end.textContent = body.rows.length % 25 ? "마지막 문의입니다." : "";
});
watcher.observe(end);
</script>"""
        )

    def reference(self, page):
        for count in (50, 70):
            page.locator("footer").scroll_into_view_if_needed()
            page.locator("tbody tr").nth(count - 1).wait_for()
        return {key: title for key, title, _, state in cells(page) if state == "미답변"}


class Leave(Korean):
    """Approve one person's leave in bulk. A name differs by a letter, and the browser's own dialogs ask and report."""

    title = "휴가 신청 관리"
    program = """
waiting = [row for row in rows() if row["신청자"] == "김민수" and row["상태"] == "대기"]
if waiting:
    with change("Approve leave", records=[row["신청번호"] for row in waiting]):
        for row in waiting:
            check("선택", row=row)
        click("선택 승인", confirm=True)
"""

    def seed(self):
        return {
            f"HR-{n + 51}": (PEOPLE[n % 3], f"2031년 6월 {n * 2 + 2}일", "반려" if n == 3 else "대기")
            for n in range(10)
        }

    def wanted(self):
        return {key: (*self.before[key][:2], "승인") for key in ("HR-51", "HR-57", "HR-60")}

    def serve(self, request):
        if request.path == "/leave/done":
            return '<meta charset="utf-8"><script>alert("정상적으로 처리되었습니다."); location.replace("/")</script>'
        if request.method == "POST":
            for key in request.fields.get("chk", []):
                self.records[key] = (*self.records[key][:2], request.get("mode"))
            return redirect("/leave/done")
        rows = [
            (f'<input type="checkbox" name="chk" value="{key}" title="선택">', key, *record)
            for key, record in self.records.items()
        ]
        every = (
            """<input type="checkbox" title="전체 선택" onclick="for (const box of form.chk) box.checked = checked">"""
        )
        return self.page(
            """<form method="post" action="/leave/update.do"
onsubmit="return confirm('선택한 신청을 처리하시겠습니까?\\n처리 후에는 취소할 수 없습니다.')">"""
            + table([every, "신청번호", "신청자", "휴가일", "상태"], rows)
            + '<button name="mode" value="승인">선택 승인</button> <button name="mode" value="반려">선택 반려</button></form>'
        )

    def reference(self, page):
        page.on("dialog", lambda dialog: dialog.accept())
        for row in page.locator("tr", has_text="김민수").filter(has_text="대기").all():
            row.locator("input").check()
        page.get_by_text("선택 승인").click()
        page.locator("td", has_text="승인").first.wait_for()


class TaxInvoices(Korean):
    """Download the tax invoice of one of three firms with like names, through the icon in its row."""

    title = "전자세금계산서"
    program = """
download("PDF 다운로드", row={"거래처": "한빛상사"})
"""

    def seed(self):
        firms = ["(주)한빛상사", "대성물산", "한빛상사 부산지점", "한빛상사", "한빚상사", "새솔전자"]
        return {f"20310410-{4100 + n}": (firm, f"₩{(n + 2) * 385_000:,}") for n, firm in enumerate(firms)}

    def pdf(self, key):
        return (
            f"%PDF-1.4\n% {key}\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
            "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"
        ).encode()

    def file(self):
        return self.pdf("20310410-4103")

    def serve(self, request):
        if key := request.get("fileId"):
            return attachment(f"{key}.pdf", "application/octet-stream", self.pdf(key))
        icon = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'%3E%3Crect width='16' height='16'/%3E%3C/svg%3E"
        image = f'<img src="{icon}" width="16" height="16" alt="PDF 다운로드">'
        rows = [
            (key, *record, f"""<a href="javascript:fn_down('{key}')">{image}</a>""")
            for key, record in self.records.items()
        ]
        return self.page(
            "<p>전체 6건 (1/1 페이지)</p>"
            + table(["승인번호", "거래처", "합계금액", "첨부"], rows)
            + '<script>function fn_down(id) { location.href = "/cmm/FileDown.do?fileId=" + id; }</script>'
        )

    def reference(self, page):
        with page.expect_download():
            page.locator("tr", has=page.get_by_text("한빛상사", exact=True)).get_by_role("link").click()


CHORES = [Payments, Inquiries, Leave, TaxInvoices]
