"""How a table, a figure and the report page are made from the small files of finished runs."""
