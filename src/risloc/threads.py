"""One thread: results can depend on the count, and on a busy machine spinning threads crawl."""

import os

VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
ONE_THREAD = dict.fromkeys(VARIABLES, "1")


def use_one_thread() -> None:
    """The libraries read this as they load, so nothing numerical may be imported before."""
    os.environ.update(ONE_THREAD)
