"""`risloc prune`."""

import re
from argparse import Namespace
from pathlib import Path

from risloc.commands.settings import given_settings
from risloc.errors import RislocError
from risloc.plan.figures import Plan
from risloc.plan.job import FOLDERS, ancestry

# A result, its checkpoint, or what a killed job left half written. Other files aren't ours.
RESULT = re.compile(
    r"\.?(?P<name>[\w.+-]+-[0-9a-f]{12})\.(nc|pdf|png|csv|md|rst|checkpoint)(\.\w{8}\.partial)?"
)


def unreached(plan: Plan) -> list[Path]:
    jobs = ancestry([plan.figure(name) for name in plan.reachable()]).values()
    reached = {(FOLDERS[job.rule], job.name): Path(job.path) for job in jobs}
    found = []
    for folder in FOLDERS.values():
        for path in sorted(Path("results", folder).glob("*")):
            if match := RESULT.fullmatch(path.name):
                result = reached.get((folder, match["name"]))
                if result is None or (
                    result.exists() and path.suffix in (".partial", ".checkpoint")
                ):
                    found.append(path)
    return found


def run(arguments: Namespace) -> int:
    if not Path("Snakefile").exists():
        raise RislocError("there is no Snakefile here; run this in the project's folder")
    settings = given_settings(arguments)
    sizes = {path: path.stat().st_size / 1e6 for path in unreached(Plan(settings))}
    for path, size in sizes.items():
        print(f"{size:9.2f} MB  {path}")
        if arguments.delete:
            path.unlink()
    total = f"{len(sizes)} files, {sum(sizes.values()):.2f} MB"
    which = f"that these settings (preset {settings.preset}) and this code don't reach"
    if arguments.delete:
        print(f"Deleted {total}, {which}.")
    else:
        print(f"{total}, {which}." + " Nothing was deleted; --delete does that." * bool(sizes))
    return 0
