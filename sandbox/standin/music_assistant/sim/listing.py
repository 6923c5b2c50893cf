"""The search, sort and paging parameters that MA's listings share."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, cast

from music_assistant_models.enums import SortDirection, SortField
from music_assistant_models.errors import InvalidDataError

from .api import Handler, edit_signature
from .store import searchable

_DESCENDING_BY_DEFAULT = ("timestamp", "last_played", "play_count", "year", "release_date")
_SORT_KEYS: dict[str, Callable[[Any], Any]] = {
    "name": lambda item: searchable(item.name),
    "sort_name": lambda item: searchable(item.sort_name),
    "artist_name": lambda item: searchable(getattr(item, "artist_str", "")),
    "album_name": lambda item: searchable(getattr(getattr(item, "album", None), "name", "")),
    "duration": lambda item: item.duration or 0,
    "position": lambda item: item.position or 0,
    "track_number": lambda item: item.track_number,
    "year": lambda item: item.year or 0,
    "release_date": lambda item: item.year or 0,
}


def resolve_sort(
    fields: str, field: str | None, direction: SortDirection | None, order_by: str | None = None
) -> tuple[str, bool]:
    """Return the field to sort by, and whether the order is descending.

    :param fields: The supported fields with spaces between them, the default first.
    :param order_by: A deprecated key such as `year_desc`, which counts only without `field`.
    """
    if order_by and not field:
        field = order_by.removesuffix("_desc")
        direction = SortDirection.ASC if field == order_by else SortDirection.DESC
        field = "artist_name" if field.endswith("_artist_name") else field
    field = field or fields.partition(" ")[0]
    if field not in fields.split():
        raise InvalidDataError(f"This listing cannot be sorted by {field}")
    if direction is None:
        return field, any(part in field for part in _DESCENDING_BY_DEFAULT)
    return field, direction is SortDirection.DESC


def listing[F: Handler](fields: str, *, has_favorite: bool = False) -> Callable[[F], F]:
    """Give a method that returns a whole list the parameters of `select_page`.

    :param fields: See `resolve_sort`.
    """

    def decorate(method: F) -> F:
        added = list(inspect.signature(select_page).parameters.values())[2:]

        @functools.wraps(method)
        async def list_page(*positional: Any, **arguments: Any) -> list[Any]:
            names = [each.name for each in added if each.name in arguments]
            options = {name: arguments.pop(name) for name in names}
            return select_page(await method(*positional, **arguments), fields, **options)

        descriptions = inspect.cleandoc(select_page.__doc__ or "").partition("\n\n")[2]
        list_page.__doc__ = f"{inspect.cleandoc(method.__doc__ or '')}\n\n{descriptions}"
        edit_signature(list_page, added, set() if has_favorite else {"favorite"})
        return cast("F", list_page)

    return decorate


def select_page(
    items: list[Any],
    fields: str,
    *,
    favorite: bool | None = None,
    search: str | None = None,
    sort_field: SortField | None = None,
    sort_direction: SortDirection | None = None,
    limit: int | None = 500,
    offset: int = 0,
    random_seed: int | None = None,
) -> list[Any]:
    """Filter, sort and slice `items`.

    :param favorite: Keep only favorites; with false, only dislikes.
    :param search: Text that the name must contain.
    :param limit: The most items to return; 0 for all.
    :param offset: How many items to skip.
    :param random_seed: Makes a random order repeatable.
    """
    field, is_descending = resolve_sort(fields, sort_field, sort_direction)
    items = [item for item in items if favorite is None or item.favorite is favorite]
    if search:
        items = [item for item in items if searchable(search) in searchable(item.name)]
    if field in _SORT_KEYS:
        items.sort(key=_SORT_KEYS[field], reverse=is_descending)
    return items[offset:][: limit or None]
