"""The `risloc` command. Each subcommand loads only what it needs."""

import argparse
import importlib
import os
import sys
from pathlib import Path

from risloc.errors import RislocError
from risloc.threads import use_one_thread


def _add_settings(parser: argparse.ArgumentParser) -> None:
    many = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("--configfile", type=Path, metavar="FILE", help="as for snakemake", **many)  # type: ignore[arg-type]
    parser.add_argument("--config", metavar="KEY=VALUE", help="as for snakemake", **many)  # type: ignore[arg-type]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="risloc", description="Snakemake builds the figures; this does the rest."
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, text: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=text)

    init = command("init", "make a folder in which snakemake builds the figures")
    init.add_argument("folder", type=Path, metavar="DIR")

    room = command("room", "draw the room and its field, and say what the RIS and a run come to")
    room.add_argument("files", type=Path, nargs="*", metavar="CONFIG", help="settings files")
    _add_settings(room)

    provenance = command("provenance", "print what made a figure or a cube")
    provenance.add_argument("file", type=Path, metavar="FILE")
    provenance.add_argument(
        "--verify", action="store_true", help="check it against the files on disk"
    )
    provenance.add_argument("--json", action="store_true", help="print one JSON object")

    prune = command("prune", "list the results that the settings no longer reach")
    prune.add_argument("--delete", action="store_true", help="delete them too")
    _add_settings(prune)

    bench = command("bench", "time this package against the published techniques, on one thread")
    bench.add_argument("--json", action="store_true", help="print one JSON object")
    parts = ["dense", "channel", "training", "bcrlb"]
    bench.add_argument("--only", nargs="+", choices=parts, default=parts, help="parts to run")
    _add_settings(bench)
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    use_one_thread()
    try:
        status = importlib.import_module(f"risloc.commands.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as into `head`
        os._exit(0)
    except (RislocError, OSError) as error:
        sys.exit(f"risloc: {error}")
    sys.exit(status)
