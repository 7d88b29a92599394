"""An exercise on the site, as a student works it."""

from playwright.sync_api import expect

from tools.notebooks import CHAPTERS, exercises, read


def chapter_page(number):
    return f"chapters/{CHAPTERS[number - 1].stem}.html"


def exercise(name):
    notebook = read(CHAPTERS[int(name.partition(".")[0]) - 1])
    return next(each for each in exercises(notebook) if each.name == name)


class Box:
    def __init__(self, page, name):
        self.page = page
        self.panel = page.locator(f".practice[aria-label='Exercise {name}']")
        self.cell = page.locator(f".cell:has(+ [aria-label='Exercise {name}'])")
        self.textbox = self.cell.get_by_role("textbox")
        self.editor = self.cell.locator(".cm-content")

    @property
    def code(self):
        return self.cell.locator(".plain-code").text_content()

    def part(self, name):
        return self.panel.locator(f"[data-practice={name}]")

    def press(self, button):
        self.panel.get_by_role("button", name=button, exact=True).click()

    def write(self, code):
        self.textbox.click()
        expect(self.editor).to_be_focused()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)

    def verdict(self):
        self.part("stop").wait_for(state="hidden", timeout=60_000)
        return self.part("verdict").text_content()

    def check(self, code=None):
        if code is not None:
            self.write(code)
        self.press("Check")
        return self.verdict()
