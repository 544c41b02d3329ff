"""`unabbr show`."""

from itertools import islice

import click

from abbr_core.errors import UnabbrError


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--id", "note_id", metavar="ID", help="[default: the first notes with a mention]")
@click.option("--limit", type=click.IntRange(1), default=5, show_default=True, metavar="N")
def show(folder: str, note_id: str | None, limit: int) -> None:
    """Print notes from an output of `expand`, with each expansion and its reason."""
    from abbr_core.expansion.lookup import find_notes
    from runners.note_view import print_note

    rows = list(islice(find_notes(folder, note_id), limit))
    if not rows and note_id is not None:
        raise UnabbrError(f"No note in {folder} has the id {note_id!r}. It may be in _rejects/.")
    if not rows:
        click.echo(f"No note in {folder} has an abbreviation.")
    for row in rows:
        print_note(row)
