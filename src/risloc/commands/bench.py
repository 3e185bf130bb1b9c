"""`risloc bench`."""

import json
from argparse import Namespace

from risloc.bench.measure import Benchmark
from risloc.commands.settings import given_settings

ROWS = {
    "channel_vs_dense": "an episode of the channel, against a dense solve each frame",
    "channel_vs_reduced_lu": "the same, against a reduced basis with an LU each frame",
    "training_vs_autograd_lu": "an episode of training, against autograd through that LU",
    "training_vs_autograd_lu_with_our_setup": "the same, with our scene set-up on both sides",
    "bcrlb_vs_exhaustive": "a bcrlb episode, against no pruning",
}


def run(arguments: Namespace) -> int:
    results = Benchmark(given_settings(arguments)).run(arguments.only)
    if arguments.json:
        print(json.dumps(results, indent=1))
        return 0
    print(f"{'':40}{'ours [ms]':>11}{'theirs [ms]':>13}{'ratio':>9}")
    for key, (ours, theirs) in results.pop("seconds").items():
        print(
            f"{key:40}{1e3 * ours:11.3f}{1e3 * theirs:13.3f}{results.pop(key):8.1f}x  {ROWS[key]}"
        )
    for key, value in results.items():
        print(f"{key:40}{value:>11.3g}")
    return 0
