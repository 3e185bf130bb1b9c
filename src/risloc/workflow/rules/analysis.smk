rule summarise_results:
    """A figure's numbers."""
    input:
        unpack(session.inputs("summarise_results")),
    output:
        "results/summaries/{name}.nc",
    log:
        "logs/summaries/{name}.log",
    benchmark:
        "logs/summaries/{name}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **session.resources("summarise_results"),
    params:
        command=session.command("summarise_results"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"


rule judge_claims:
    """The verdicts on the paper's claims."""
    input:
        unpack(session.inputs("judge_claims")),
    output:
        multiext("results/claims/{name}", ".nc", ".md", ".csv", ".rst"),
    log:
        "logs/claims/{name}.log",
    benchmark:
        "logs/claims/{name}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **session.resources("judge_claims"),
    params:
        command=session.command("judge_claims"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"
