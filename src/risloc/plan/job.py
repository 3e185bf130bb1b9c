"""A job: its settings, code and inputs, and the result's path that follows from them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from risloc.store.code import code_digest, digest_of

FOLDERS = {
    "generate_dataset": "datasets",
    "draw_test_scenes": "test_scenes",
    "calibrate_noise": "noise",
    "tune_hyperparameters": "search",
    "train_model": "models",
    "fine_tune_model": "fine_tuned",
    "evaluate_method": "evaluations",
    "trace_episode": "traces",
    "summarise_results": "summaries",
    "judge_claims": "claims",
    "plot_sweep": "plots",
    "draw_picture": "pictures",
}
# The first file carries the provenance, and is written last.
SUFFIXES = {
    "judge_claims": (".nc", ".md", ".csv", ".rst"),
    "plot_sweep": (".pdf", ".png", ".csv"),
    "draw_picture": (".pdf", ".png"),
}


@dataclass(frozen=True, eq=False)
class Job:
    """One run of one rule.

    Attributes:
        label: the readable part of the result's name.
        code: the modules that compute it. The first one's `run` is its entry point.
        settings: JSON data: all that it reads of the settings, and no more.
        seconds, memory_mb, episodes: its rough cost. These don't enter the digest.
    """

    rule: str
    label: str
    code: tuple[str, ...]
    settings: dict[str, Any]
    inputs: dict[str, Job] = field(default_factory=dict)
    seconds: float = 5.0
    memory_mb: float = 1000.0
    episodes: int = 0

    @cached_property
    def digest(self) -> str:
        inputs = {name: job.digest for name, job in self.inputs.items()}
        return digest_of([self.rule, self.settings, code_digest(self.code), inputs])[:12]

    @property
    def name(self) -> str:
        return f"{self.label}-{self.digest}"

    @cached_property
    def outputs(self) -> list[str]:
        stem = f"results/{FOLDERS[self.rule]}/{self.name}"
        return [stem + suffix for suffix in SUFFIXES.get(self.rule, (".nc",))]

    @property
    def path(self) -> str:
        return self.outputs[0]

    def order(self) -> dict[str, Any]:
        """All that the job is handed. It never reads the settings files itself."""
        return {
            "rule": self.rule,
            "digest": self.digest,
            "code": self.code,
            "code_digest": code_digest(self.code),
            "settings": self.settings,
            "inputs": {name: job.path for name, job in self.inputs.items()},
            "outputs": self.outputs,
            "seconds": self.seconds,
            "memory_mb": self.memory_mb,
        }


def ancestry(jobs: list[Job]) -> dict[str, Job]:
    """`jobs` and all that they need, by path."""
    found: dict[str, Job] = {}
    pending = list(jobs)
    while pending:
        job = pending.pop()
        if job.path not in found:
            found[job.path] = job
            pending += job.inputs.values()
    return found
