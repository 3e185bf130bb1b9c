"""`risloc init DIR`."""

import shlex
from argparse import Namespace
from pathlib import Path

from risloc.store.files import write_bytes

TEMPLATE = Path(__file__).parents[1] / "project"


def run(arguments: Namespace) -> int:
    for source in sorted(
        path for path in TEMPLATE.rglob("*") if path.is_file() and path.suffix != ".pyc"
    ):
        target = arguments.folder / source.relative_to(TEMPLATE)
        if target.exists() or target.is_symlink():
            print(f"kept   {target}")
        else:
            write_bytes(target, source.read_bytes())
            print(f"wrote  {target}")
    folder = shlex.quote(str(arguments.folder))
    print(f"Next: cd {folder} && snakemake figures/fig6.pdf --cores 2 --config preset=quick")
    return 0
