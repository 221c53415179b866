"""Files, databases and typed totals, reduced to summaries. Raw rows end here.

`summarise` runs the stages. `plan` names the columns that a definition needs; `read` opens them as
a `source`, which answers SQL; `parse` interprets the cells; `reduce` sums them; and `guards` stops
data that would give a wrong result. `typed` reads totals in a definition; `propose` serves `new`.
"""
