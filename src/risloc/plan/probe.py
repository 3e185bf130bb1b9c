"""Whether a user's method is trained. Planning imports no torch, so another process builds it once."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from risloc.config.methods import method_entry
from risloc.config.settings import Settings
from risloc.errors import RislocError
from risloc.store.code import code_digest, digest_of
from risloc.threads import ONE_THREAD

ANSWERS = Path(".snakemake/risloc/methods")


@cache
def has_parameters(settings: Settings, method: str) -> bool:
    told = settings.model_dump(mode="json", include={"room", "scenario", "pilots"})
    answer = ANSWERS / digest_of([method, code_digest((method_entry(method).module,)), told])[:16]
    if not answer.exists():
        print(f"Building {method} once, to check it ...", file=sys.stderr, flush=True)
        command = [sys.executable, "-m", "risloc.commands.probe", method, str(answer)]
        given = settings.model_dump_json().encode()
        probe = subprocess.run(
            command, input=given, capture_output=True, env=os.environ | ONE_THREAD, check=False
        )
        if probe.returncode:
            raise RislocError(probe.stderr.decode(errors="replace").strip())
    return answer.read_bytes() == b"trained"
