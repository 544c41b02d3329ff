"""The errors that a user can fix."""


class UnabbrError(Exception):
    """Names the file, the place and the cure. Never holds note text: it reaches logs."""


def check_format_version(place: str, found: int, newest: int) -> None:
    if found > newest:
        raise UnabbrError(
            f"{place} has format version {found}, and this unabbr reads up to {newest}. "
            "Upgrade unabbr."
        )
