"""Files, databases and typed totals, reduced to summaries. Raw rows end here.

`summarise` runs the stages. `needs` names the columns that a definition speaks of; `read` opens
them as a `source`, which answers SQL in a database or in a local DuckDB `session`; `plan` says how
each is read; `parse` interprets the cells; `events` joins logs to them; `reduce` sums them; and
`guards` stops data that would give a wrong result. `typed` reads totals in a definition, and
`propose` writes a first definition for a file.
"""
