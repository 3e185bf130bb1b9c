"""`python -m risloc.commands.probe METHOD ANSWER`, with the settings as JSON on standard input.

It builds a user's method, and writes to the file ANSWER whether that has parameters.
"""

import sys
import traceback
from pathlib import Path

from risloc.config.settings import Settings
from risloc.errors import RislocError
from risloc.lab import Lab
from risloc.plan.points import method_spec
from risloc.stages.briefing import build_method, method_class
from risloc.store.files import write_bytes

if __name__ == "__main__":
    name, answer = sys.argv[1:]
    settings = Settings.model_validate_json(sys.stdin.read()).model_copy(update={"device": "cpu"})
    try:
        spec = method_spec(settings, name)
        method_class(spec)  # before the room, which takes seconds
        method = build_method(spec, Lab(settings).briefing, {})
    except RislocError as error:
        sys.exit(str(error))
    except Exception as error:
        sys.exit(
            f"method {name} can't be built:\n{''.join(traceback.format_exception(error, limit=-3))}"
        )
    trained = any(weight.requires_grad for weight in method.parameters())
    write_bytes(Path(answer), b"trained" if trained else b"fixed")
