"""The Playwright script that someone would write for the chore of speed.py."""

import os
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

executable, saved_login, start, admin, login, role = sys.argv[1:]

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=executable)
    page = browser.new_page(storage_state=saved_login if Path(saved_login).exists() else None)
    page.goto(start)
    if "wp-login" in page.url:
        page.locator("#user_login").fill(admin)
        page.locator("#user_pass").fill(os.environ["WORDPRESS_PASSWORD"])
        page.locator("#wp-submit").click()
        page.wait_for_url(start)
        page.context.storage_state(path=saved_login)
    row = page.locator("#the-list tr", has=page.get_by_role("link", name=login, exact=True))
    if row.locator(".role").inner_text() != role:
        row.get_by_role("checkbox").check()
        page.locator("#new_role").select_option(label=role)
        page.locator("#changeit").click()
        page.wait_for_url("**update=*", wait_until="commit")
        page.goto(start)
        expect(row.locator(".role")).to_have_text(role)
    browser.close()
