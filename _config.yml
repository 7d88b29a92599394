title: The Labeling Budget
logo: _static/logo.svg

# `make repository REPO=owner/name` fills this in. While it is empty, no button leads to GitHub or Colab.
repository:
  url: ""
  branch: "main"

exclude_patterns: [".*", "docs/results", "teaching/slides"]

execute:
  execute_notebooks: force  # unless LABELING_BUDGET_STORED_OUTPUTS=1
  timeout: 1800
  raise_on_error: true

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  favicon: _static/logo.svg
  extra_footer: The prose is under CC BY 4.0, and the code under the MIT license.

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx-mathjax-offline]
  local_extensions:
    tools.book.settings: .
    tools.book.buttons: .
    tools.book.links: .
    tools.book.search: .
    tools.book.play: .
    tools.book.practice: .
    tools.book.slides: .
    tools.book.downloads: .
  recursive_update: true
  config:
    project: The Labeling Budget
    language: en
    include_patterns: ["chapters/*", "teaching/*", "docs/*", "datasets/README.md", "CHANGELOG.md"]
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    default_role: py:obj
    autodoc_member_order: bysource
    autodoc_typehints: none
    strip_signature_backslash: true  # or a name such as model_ would lose its underscore
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    toc_object_entries_show_parents: hide
    html_context: {default_mode: auto}
    html_use_index: false
    html_domain_indices: false
    html_theme_options:
      logo: {text: The Labeling Budget, alt_text: ""}
      search_bar_text: Search the course
      footer_content_items: [extra-footer.html]
      use_fullscreen_button: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
