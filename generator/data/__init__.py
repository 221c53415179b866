"""Files, databases and typed totals, reduced to summaries. Raw rows end here."""
