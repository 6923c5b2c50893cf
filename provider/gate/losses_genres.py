"""What uploading a genre's image deletes."""

from ..policy.capabilities import Capability
from .bind.uris import existing_item
from .context import CallContext
from .losses_library import named
from .plan import BoundStep, Loss

# MA ships these icons, and restores one when the uploaded image is removed.
_ICON_DIRECTORY = "genres/"


async def find_replaced_image(context: CallContext, step: BoundStep) -> list[Loss]:
    """MA replaces every thumbnail of the genre, and deletes the file of an uploaded one."""
    genre = await existing_item(context, step.media[0])
    has_image = any(
        image["type"] == "thumb"
        and not (image["provider"] == "builtin" and image["path"].startswith(_ICON_DIRECTORY))
        for image in genre.metadata.get("images") or ()
    )
    text = f"the present image of {named(context, genre)}"
    return [Loss(Capability.DELETE_LIBRARY, text)] if has_image else []
