"""What `publish` and `published`, the rules with no result of their own, ask of the plan."""

from functools import cached_property
from pathlib import Path
from typing import Any

from risloc.plan.publication import publishing_order, redrawing_order
from risloc.plan.session import SCRATCH, Session, one_line_errors, stage_command


def _order_file(rule: str) -> Path:
    return SCRATCH / f"{rule}.json"


class Errands:
    redrawing_processes = 8

    def __init__(self, session: Session) -> None:
        self.session = session

    @cached_property
    def _publishing(self) -> dict[str, Any]:
        with one_line_errors():
            return publishing_order(self.session.plan, self.session.asked_figures)

    def orders(self) -> dict[Path, dict[str, Any]]:
        """Of those that were asked for, by file."""
        session, orders = self.session, {}
        if "publish" in session.asked:
            orders[_order_file("publish")] = self._publishing
        if "published" in session.asked:
            processes = min(session.workflow.cores, self.redrawing_processes)
            orders[_order_file("published")] = redrawing_order(processes)
        return orders

    def command(self, rule: str) -> list[str]:
        return stage_command(_order_file(rule))

    def publishable(self, wildcards: Any) -> list[str]:
        """The results that `publish` waits for."""
        contents = self._publishing["settings"]
        wanted = {*contents["shipped"], *contents["archived"]}
        return [
            path for job in self.session.jobs.values() for path in job.outputs if path in wanted
        ]
