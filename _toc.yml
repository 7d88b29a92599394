format: jb-book
root: chapters/index
parts:
  - caption: The module
    chapters:
      - file: chapters/01-budget-and-data
      - file: chapters/02-random-baseline
      - file: chapters/03-semi-supervised
      - file: chapters/04-uncertainty
      - file: chapters/05-committee
      - file: chapters/06-is-the-win-real
      - file: chapters/07-better-batches
      - file: chapters/08-when-it-works
      - file: teaching/audit-lab
  - caption: Electives
    chapters:
      - file: chapters/10-text
      - file: chapters/11-labelers-disagree
      - file: chapters/12-language-models
      - file: chapters/14-whom-to-believe
      - file: chapters/15-cost-to-know
      - file: chapters/16-find-them-all
  - caption: Projects
    chapters:
      - file: chapters/09-your-own-data
      - file: chapters/13-your-own-text
  - caption: Play
    chapters:
      - file: chapters/spend-the-budget
      - file: chapters/move-the-threshold
      - file: chapters/be-the-labeler
  - caption: Teach
    chapters:
      - file: teaching/guide
      - file: teaching/chapter-notes
      - file: teaching/slides
      - file: teaching/assignment
      - file: teaching/assignment-starter
      - file: teaching/assignment2
      - file: teaching/assignment2-starter
      - file: teaching/grading
      - file: teaching/exams
  - caption: Reference
    chapters:
      - file: docs/running
      - file: docs/glossary
      - file: datasets/README
      - file: docs/references
      - file: docs/api
      - file: docs/own-data
      - file: docs/campaign-reference
      - file: docs/measurements
      - file: docs/text-measurements
      - file: docs/speed
      - file: CHANGELOG
      - file: docs/publishing
      - file: docs/contributing
