"""Settings from `--configfile` and `--config`, read as snakemake's are."""

from argparse import Namespace
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from risloc.config.settings import Settings
from risloc.errors import RislocError
from risloc.plan.request import project_settings


def _entry(text: str) -> dict[str, object]:
    key, equals, value = text.partition("=")
    try:
        if equals:
            return {key: YAML(typ="safe", pure=True).load(value)}
    except YAMLError:
        pass
    raise RislocError(f"--config: expected KEY=VALUE with a YAML value, not {text}")


def given_settings(arguments: Namespace) -> Settings:
    return project_settings(Path(), [*arguments.configfile, *map(_entry, arguments.config)])
