# Publishes the site on every push. In Settings > Pages, set the source to GitHub Actions.
# A Pages site is public, even when its repository is private. Pages marked `private` are
# encrypted on the site, but their sources are as public as this repository.
name: Publish to GitHub Pages

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  # Where Pages serves the branch that `liftlog publish` pushes, there is nothing to do here.
  source:
    runs-on: ubuntu-latest
    outputs:
      kind: ${{ steps.ask.outputs.kind }}
    steps:
      - id: ask
        env:
          GH_TOKEN: ${{ github.token }}
        run: echo "kind=$(gh api "repos/$GITHUB_REPOSITORY/pages" --jq .build_type | head -n 1)" >> "$GITHUB_OUTPUT"

  publish:
    needs: source
    if: needs.source.outputs.kind != 'legacy'
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install liftlog
        # liftlog is not on PyPI, so it is never installed by name.
        env:
          LIFTLOG_SOURCE: "@SOURCE@"
        run: pip install "${LIFTLOG_SOURCE:?Set it in this workflow to the git or wheel URL of liftlog}"
      - id: pages
        uses: actions/configure-pages@v6
      - name: Build the site
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
          LIFTLOG_SECRET: ${{ secrets.LIFTLOG_SECRET }} # needed only for private pages
        run: liftlog build --base-url "$BASE_URL"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deployment
        uses: actions/deploy-pages@v5
