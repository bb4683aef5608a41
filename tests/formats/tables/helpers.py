from somviewer.formats.tables.text import read_text


def contents(data):
    """Everything that a Dataset says about its table, in a form that compares."""
    return [(c.name, c.kind, c.role, [c.text(row) for row in range(len(data))]) for c in data.columns]


def cells(data):
    return {name: texts for name, _, _, texts in contents(data)}


def read(folder, text, saved_as="utf-8", **options):
    path = folder / "table.csv"
    path.write_bytes(text.encode(saved_as))
    return read_text(path, **options)
