"""From files to one export: each row's own words, date and group, and which rows count."""
