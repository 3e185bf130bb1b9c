# Settings -> dataset -> model -> evaluation -> summary -> figure.
# A result's {name} is its readable coordinates and a digest of all that decides it.
from risloc.plan.session import REDRAWING_PROCESSES, Session

session = Session(workflow)
ENVIRONMENT = "../environment.yml"  # from rules/


report: "report/workflow.rst"


wildcard_constraints:
    name=r"[\w.+-]+",


onstart:
    session.write_orders()


onsuccess:
    session.drop_checkpoints()


include: "rules/figures.smk"
include: "rules/data.smk"
include: "rules/training.smk"
include: "rules/evaluation.smk"
include: "rules/analysis.smk"
include: "rules/plots.smk"
include: "rules/publication.smk"
