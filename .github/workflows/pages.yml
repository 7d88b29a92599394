name: Publish

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  build:
    # The Colab buttons open the default branch, whatever its name, so publish only that.
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency:
      group: build-site
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
      - name: Lead the buttons to this repository
        run: |
          make .venv/.installed
          .venv/bin/python -m tools.repository "$GITHUB_REPOSITORY" --branch "$GITHUB_REF_NAME"
          if ! git diff --quiet -- '*.ipynb'; then
            echo "::warning::Colab opens the committed notebooks, and they do not name this repository. Run 'make repository REPO=$GITHUB_REPOSITORY' and commit."
          fi
      - run: make book
      - name: Look for the exercises' Python
        run: |
          if [ ! -d _build/html/_static/runtime ]; then
            echo "::warning::Python for the exercises could not be fetched, so the site has no editors. Run this workflow again."
          fi
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
