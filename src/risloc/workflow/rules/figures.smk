# Figures are built under results/, and copied to their fixed names whenever those hold another.


rule extensions:
    """matched_field beside the paper's methods, the controls, and the wrong maps."""
    input:
        session.targets("extensions"),
    localrule: True


rule place_sweep:
    input:
        unpack(placing.sources(".pdf", ".csv", ".png")),
    output:
        "figures/{figure}.pdf",
        "figures/{figure}.csv",
        report(
            "figures/{figure}.png",
            caption="../report/caption.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        "logs/figures/{figure}.log",
    wildcard_constraints:
        figure=placing.pattern(sweeps=True),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        python=placing.python,
        caption=placing.caption,
    shell:
        "{params.python:q} -m risloc.stages.place {input.built:q} {output:q} 2>{log:q}"


use rule place_sweep as place_picture with:
    input:
        unpack(placing.sources(".pdf", ".png")),
    output:
        "figures/{figure}.pdf",
        report(
            "figures/{figure}.png",
            caption="../report/caption.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    wildcard_constraints:
        figure=placing.pattern(sweeps=False),


use rule place_sweep as place_claims with:
    input:
        unpack(placing.sources(".md", ".csv")),
    output:
        "figures/{figure}.md",
        report(
            "figures/{figure}.csv",
            caption="../report/caption.rst",
            category="Verdicts",
            labels={"table": "{figure}"},
        ),
    wildcard_constraints:
        figure="claims",
