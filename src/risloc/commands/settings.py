"""Settings from `--configfile` and `--config`, read as snakemake's are."""

from argparse import Namespace
from pathlib import Path

from risloc.config.loading import read_entries
from risloc.config.settings import Settings
from risloc.plan.request import project_settings


def given_settings(arguments: Namespace) -> Settings:
    return project_settings(Path(), [*arguments.configfile, read_entries(arguments.config)])
