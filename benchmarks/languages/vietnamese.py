"""Vietnamese: a pager drawn by script, an account among like names, dependent dropdowns, and dates with a time."""

import json
from datetime import datetime, timedelta

from chore import Chore, amount, cells, digits, json_response, lines, options, part, redirect, table


class Revenue(Chore):
    lang, title, menu = "vi", "Đơn hàng", ("Đơn hàng", "Khách hàng", "Báo cáo")
    program = """
done(data=round(sum(number(row["Tổng tiền"]) for row in rows() if row["Trạng thái"] == "Đã giao")))
"""

    def seed(self):
        states = ("Đã giao", "Đang giao", "Đã giao", "Đã hủy")
        return {f"DH{n:05}": (45000 + n * 385000 % 2300000, states[n % 4]) for n in range(1, 44)}

    def serve(self, request):
        if request.path == "/api/orders":
            shown = part(self.records.items(), int(request.get("page")))
            return json_response(json.dumps(lines((key, amount(n, ".", 0) + " ₫", state) for key, (n, state) in shown)))
        return self.page(
            table(("Mã đơn", "Tổng tiền", "Trạng thái"), [])
            + """<ul class=pagination id=pager></ul><script>
async function show(page){
  document.querySelector('tbody').innerHTML=await (await fetch('/api/orders?page='+page)).json();
  const arrow=(title,sign,to)=>`<li title="${title}"><button ${to<1||to>5?'disabled':''} onclick="show(${to})">${sign}</button>`;
  pager.innerHTML='<li>Tổng cộng 43 bản ghi'+arrow('Trang trước','‹',page-1)
    +[1,2,3,4,5].map(n=>`<li class="${n==page?'active':''}"><button onclick="show(${n})">${n}</button>`).join('')
    +arrow('Trang kế','›',page+1)+'<li><select><option>10 / trang</select>';
}
show(1)</script>"""
        )

    def answer(self):
        return sum(total for total, state in self.records.values() if state == "Đã giao")

    def reference(self, page):
        rows = []
        for number in "12345":
            page.get_by_role("button", name=number).click()
            page.locator("li.active", has_text=number).wait_for()
            rows += cells(page)
        return sum(digits(row[1]) for row in rows if row[2] == "Đã giao")


class Account(Chore):
    lang, title, menu = "vi", "Quản lý tài khoản", ("Tài khoản", "Phân quyền")
    program = """
found = [row for row in rows() if row["Họ và tên"] == "Nguyễn Văn Hưng"]
if not found:
    fail("There is no such account.")
if found[0]["Trạng thái"] == "Hoạt động":
    with change("Lock the account of Nguyễn Văn Hưng"):
        click("Khóa tài khoản", row="Nguyễn Văn Hưng", confirm=True)
"""

    def seed(self):
        names = ("Nguyễn Văn Hùng", "Nguyen Van Hung", "Trần Thị Thúy", "Nguyễn Văn Hưng", "Trần Thị Thủy")
        return {str(n): (name, ("Kế toán", "Kinh doanh")[n % 2], "Hoạt động") for n, name in enumerate(names, 1)}

    def serve(self, request):
        if request.method == "POST":
            key = request.path.split("/")[3]
            self.records[key] = (*self.records[key][:2], "Đã khóa")
            return json_response('{"success": true, "message": "Khóa tài khoản thành công"}')
        icon = "<svg width=14 height=14><rect x=2 y=4 width=10 height=9 /></svg>"
        edit = f'<a title="Chỉnh sửa" href="/users/{{0}}">{icon}</a> '
        lock = f'<button title="Khóa tài khoản" onclick="ask({{0}}, this)">{icon}</button>'
        rows = [(key, *row, (edit + lock * (row[2] == "Hoạt động")).format(key)) for key, row in self.records.items()]
        return self.page(
            table(("STT", "Họ và tên", "Phòng ban", "Trạng thái", "Thao tác"), rows)
            + """<div id=toast role=status></div><div class=backdrop id=modal hidden><div class=box role=dialog aria-modal=true>
<h2>Bạn có chắc chắn không?</h2><p>Người dùng sẽ bị đăng xuất ngay và không thể đăng nhập lại!</p>
<button class="btn btn-primary" id=yes>Đồng ý</button> <button class=btn onclick="modal.hidden=true">Hủy bỏ</button>
</div></div><script>function ask(id, button){modal.hidden=false; yes.onclick=async()=>{
const got=await (await fetch(`/api/users/${id}/lock`,{method:'POST'})).json(); modal.hidden=true;
toast.textContent=got.message; button.closest('tr').cells[3].textContent='Đã khóa'; button.remove()}}</script>"""
        )

    def wanted(self):
        return {"4": ("Nguyễn Văn Hưng", "Kế toán", "Đã khóa")}

    def reference(self, page):
        page.locator("tr", has_text="Hưng").get_by_title("Khóa tài khoản").click()
        page.get_by_text("Đồng ý").click()
        page.get_by_text("thành công").wait_for()


class Address(Chore):
    lang, title, menu = "vi", "Địa chỉ kho hàng", ("Kho hàng", "Vận chuyển")
    districts = (
        ("Hà Nội", ("Ba Đình", "Hoàn Kiếm", "Cầu Giấy")),
        ("TP. Hồ Chí Minh", ("Quận 10", "Quận 1", "Quận 11", "Bình Thạnh", "Bình Tân")),
        ("Đà Nẵng", ("Hải Châu", "Sơn Trà")),
    )
    program = """
wanted = {"Tỉnh/Thành phố": "TP. Hồ Chí Minh", "Quận/Huyện": "Quận 1", "Số nhà, tên đường": "25 Lê Lợi"}
if any(read(label) != value for label, value in wanted.items()):
    with change("Move the warehouse to 25 Lê Lợi, Quận 1"):
        fill_form(wanted, submit="Cập nhật")
"""

    def seed(self):
        return {"kho": ("Hà Nội", "Cầu Giấy", "8 Xuân Thủy")}

    def serve(self, request):
        districts = dict(self.districts)
        if request.path == "/api/districts":
            return json_response(json.dumps(options(districts[request.get("province")])))
        if request.method == "POST":
            self.records["kho"] = tuple(map(request.get, ("province", "district", "street")))
            self.notice = "Cập nhật địa chỉ thành công!"
            return redirect("/")
        province, district, street = self.records["kho"]
        return self.page(
            f"""<form method=post><div class=field><label for=province>Tỉnh/Thành phố *</label>
<select id=province name=province>{options(districts, province)}</select></div>
<div class=field><label for=district>Quận/Huyện *</label>
<select id=district name=district required>{options(districts[province], district)}</select></div>
<div class=field><label for=street>Số nhà, tên đường</label><input id=street name=street value="{street}"></div>
<button>Cập nhật</button></form>"""
            """<script>province.onchange=async()=>{district.disabled=true;
const got=await (await fetch('/api/districts?province='+encodeURIComponent(province.value))).json();
district.innerHTML='<option value="">-- Chọn Quận/Huyện --</option>'+got; district.disabled=false}</script>"""
        )

    def wanted(self):
        return {"kho": ("TP. Hồ Chí Minh", "Quận 1", "25 Lê Lợi")}

    def reference(self, page):
        page.select_option("#province", "TP. Hồ Chí Minh")
        page.select_option("#district", "Quận 1")
        page.fill("#street", "25 Lê Lợi")
        page.get_by_role("button").click()
        page.get_by_text("thành công").wait_for()


class Receipts(Chore):
    lang, title, menu = "vi", "Phiếu nhập kho", ("Nhập kho", "Xuất kho", "Kiểm kê")
    program = """
done(data=[row["Số phiếu"] for row in rows() if date(row["Ngày nhập"]).month == 4])
"""

    def seed(self):
        days = ((3, 4), (3, 9), (4, 1), (4, 3), (4, 5), (4, 11), (5, 2), (5, 4))
        return {f"PN-{n:04}": datetime(2031, *day, 8) + timedelta(minutes=67 * n) for n, day in enumerate(days, 1)}

    def serve(self, request):
        firms = ("Công ty TNHH Đại Phát", "Gạo Miền Tây", "Nhựa Bình An")
        rows = [(key, f"{at:%H:%M %d/%m/%Y}", firms[at.day % 3]) for key, at in self.records.items()]
        return self.page(
            table(("Số phiếu", "Ngày nhập", "Nhà cung cấp"), rows)
            + '<p>Hiển thị 1 đến 8 trong tổng số 8 phiếu</p><a class="btn btn-primary" href="/new">Tạo phiếu nhập</a>'
        )

    def answer(self):
        return [key for key, at in self.records.items() if at.month == 4]

    def reference(self, page):
        return [row[0] for row in cells(page) if row[1].endswith("/04/2031")]


CHORES = (Revenue, Account, Address, Receipts)
