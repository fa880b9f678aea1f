"""Tables, figures and the report page, made from the small files of finished runs."""
