from .picking import pick_rows as pick_rows, suspect_labels as suspect_labels
