"""The words for many tests read together: a collection, or the programme."""
