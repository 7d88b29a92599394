"""The module as a PDF, in a student's version and one with solutions: see `make handout`.

`chapters` reads the pages of the built site, `folds` decides what each version shows, `document`
joins the chapters behind a title page and the contents, and `pdf` prints that with Chromium.
"""
