"""The settings of a campaign, from the options of the command that runs it."""

from dataclasses import fields

import typer

from mageec_energy.campaign.session import Settings
from mageec_energy.cli.output import note


def settings_from(context: typer.Context) -> Settings:
    """Takes each of the command's parameters that is named after a field of `Settings`."""
    named = {field.name: context.params.get(field.name) for field in fields(Settings)}
    given = {name: value for name, value in named.items() if value is not None}
    return Settings(**given, announce=note, show_progress=True)
