"""StreamCo's setup flow: one form with the credentials."""

from music_assistant_models.enums import ConfigEntryType

from . import create_entry


async def run_setup(session):
    entries = [
        create_entry("username", required=True),
        create_entry("password", ConfigEntryType.SECURE_STRING, required=True),
    ]
    await session.finish(await session.form(entries, step_id="user"))
