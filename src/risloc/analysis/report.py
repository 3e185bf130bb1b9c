"""The verdicts as a table, and as pages."""

from collections import Counter
from dataclasses import asdict

import pandas as pd

from risloc.analysis.claims import Claims
from risloc.analysis.verdict import RULE, Evidence, Reading, judge

ONE_SEED = (
    "Each model was trained once. The intervals cover the test scenes only, so a gap between two "
    "learned models may be the luck of one training. Set `seeds: [0, 1, 2]` to test that."
)
OTHER_BUDGET = (
    "We read the paper's 2,136,000 samples as the total of all 200 epochs. Its other reading, 200 "
    "passes over that many, costs 200 times more, and might change a contradicted verdict."
)
HEADER = ["#", "Claim", "Verdict", "Effect (95%)", "For / against / all", "Least favourable ratio"]


def _blind_text(readings: list[Reading]) -> str:
    counts = Counter((point.method, metric) for point, metric in readings)
    return "; ".join(
        f"{method}'s {metric} at {n} point{'s' * (n > 1)}" for (method, metric), n in counts.items()
    )


def verdict_table(claims: Claims, evidence: Evidence) -> pd.DataFrame:
    rows = []
    for number, (statement, comparisons) in enumerate(claims.all().items(), start=1):
        verdict = asdict(judge(comparisons, evidence))
        blind = _blind_text(verdict.pop("blind"))
        rows.append(
            {"claim": number, "statement": statement, **verdict, "no_better_than_blind": blind}
        )
    return pd.DataFrame(rows)


def _cells(table: pd.DataFrame) -> list[list[str]]:
    return [
        [
            str(row.claim),
            row.statement,
            f"**{row.verdict}**",
            f"{row.effect:.3g} ({row.low:.3g} to {row.high:.3g})" if row.comparisons else "none",
            f"{row.supported} / {row.opposed} / {row.comparisons}",
            row.least_favourable,
        ]
        for row in table.itertuples()
    ]


def _prose(table: pd.DataFrame, seeds: list[int], note: str) -> tuple[str, str]:
    """What goes before the table, and what after it. It reads the same in Markdown and in reST."""
    counts = Counter(table.verdict)
    tally = ", ".join(f"{counts[v]} {v}" for v in ("reproduced", "contradicted", "inconclusive"))
    before = f"Of {len(table)} claims: {tally}. A ratio under 1 favours the claim."
    if note:
        before += f"\n\n**{note} These are not verdicts at the paper's budget.**"
    if counts["contradicted"]:
        before += f"\n\n{OTHER_BUDGET}"
    blind = [
        f"- Claim {r.claim}: {r.no_better_than_blind}"
        for r in table.itertuples()
        if r.no_better_than_blind
    ]
    after = ["**No better than the blind guess**", "\n".join(blind)] if blind else []
    spread = f"The intervals cover the spread between {len(seeds)} training seeds."
    after += [f"**The rule.** {RULE}", f"**Seeds.** {ONE_SEED if len(seeds) == 1 else spread}"]
    return before, "\n\n".join(after)


def markdown(table: pd.DataFrame, seeds: list[int], note: str) -> str:
    before, after = _prose(table, seeds, note)
    lines = [f"| {' | '.join(row)} |" for row in [HEADER, ["---"] * len(HEADER), *_cells(table)]]
    return "\n\n".join(["# The paper's claims", before, "\n".join(lines), after]) + "\n"


def restructured(table: pd.DataFrame, seeds: list[int], note: str) -> str:
    """For the front page of Snakemake's report."""
    before, after = _prose(table, seeds, note)
    rows = ["   * - " + "\n     - ".join(row) for row in [HEADER, *_cells(table)]]
    listed = "\n".join(
        [".. list-table::", "   :header-rows: 1", "   :widths: 1 8 4 5 4 8", "", *rows]
    )
    return "\n\n".join(["**The paper's claims**", before, listed, after]) + "\n"
