"""Files, databases and typed totals, reduced to summaries. Raw rows end here.

Others call `summarise`, `typed` (totals in a definition), `files` (which are read) and `proposal`
with `profiles` (for `liftlog new`). From `summarise`, the rows pass these stages:

1. What is asked: `conflicts` refuses keys that clash, and `plan` names the columns to read.
2. Where the rows are: a `source`, which answers SQL over columns c0, c1, ...
   Files: `local`, through `grids` (headers), `tables`, `column_types` and a DuckDB `session`.
   Databases: `warehouse`, through `connections` and `dialects`.
3. What the cells mean: `reduction` has `vocabulary`, `numbers` and `dates` settle that in Python,
   and `rows` writes it as SQL. `checks` finds and explains faulty cells.
4. The `sums`, gathered in `drafts` until they are finished as Evidence.
   Rows of units, in SQL: `by_unit`, through `units`, `moments`, `quantiles` and `breakdowns`.
   Rows of totals, in Python: `by_total`, through `total_rows` and `over_time`.

`clusters`, `blanks` and `double_counting` stop a file that would be read without fault but wrongly.
"""
