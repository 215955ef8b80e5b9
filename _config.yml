title: fairband
author: The fairband authors
copyright: "2026"
only_build_toc_files: true
# The setting above overlooks hidden files and folders.
exclude_patterns: [".*", "**/.*", _build]

execute:
  # _ext/fresh_outputs.py runs the chapters, before Sphinx reads them.
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath, smartquotes]

bibtex_bibfiles: [chapters/references.bib]

sphinx:
  local_extensions:
    build_versions: _ext
    captions: _ext
    citations: _ext
    downloads: _ext
    exercise_titles: _ext
    explorables: _ext
    folds: _ext
    fresh_outputs: _ext
    inline_values: _ext
    maths_punctuation: _ext
    proofs_appendix: _ext
    shortcuts: _ext
    stale_pdf: _ext
    whole_values: _ext
    # No extension: this line lets the extensions import from tools/.
    execution: tools
  recursive_update: true
  config:
    # Listed in full to leave out Jupyter Book's unused ones. The script of sphinx_thebe would fail.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_comments  # unused, but Jupyter Book always sets its option
      - sphinx_copybutton
      - sphinx_togglebutton
      - sphinx_external_toc
      - sphinx_multitoc_numbering
      - sphinxcontrib.bibtex
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx.ext.mathjax
      - sphinx-mathjax-offline
      - sphinx_proof
      - sphinx_exercise
      - build_versions
      - captions
      - citations
      - downloads
      - exercise_titles
      - explorables
      - folds
      - fresh_outputs
      - inline_values
      - maths_punctuation
      - proofs_appendix
      - shortcuts
      - stale_pdf
      - whole_values
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_scaled_image_link: false  # a click enlarges a figure: see _static/figures.js
    myst_heading_anchors: 3
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    numfig_format:
      figure: Figure %s
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: literal
    # Types in docstrings name other libraries' classes, which an offline build cannot link.
    nitpick_ignore_regex: [["py:(class|obj|exc)", "(?!fairband\\.).*"]]
    html_theme_options:
      repository_url: ""
      launch_buttons: {}
      use_download_button: true
