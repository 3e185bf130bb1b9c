# Settings -> dataset -> model -> evaluation -> summary -> figure.
# A result's {name} is its readable coordinates and a digest of all that decides it.
from risloc.plan.errands import Errands
from risloc.plan.placing import Placing
from risloc.plan.session import Session

session = Session(workflow)
errands = Errands(session)
placing = Placing(session)
ENVIRONMENT = "../environment.yml"  # from rules/


report: "report/workflow.rst"


wildcard_constraints:
    name=r"[\w.+-]+",


onstart:
    if not session.remote:
        session.write_orders(errands.orders())


onsuccess:
    session.drop_checkpoints()


include: "rules/figures.smk"
include: "rules/data.smk"
include: "rules/training.smk"
include: "rules/evaluation.smk"
include: "rules/analysis.smk"
include: "rules/plots.smk"
include: "rules/publication.smk"
