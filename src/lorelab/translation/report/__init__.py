"""The translation study's tables, figures and words. `summaries.py` declares the first two."""
