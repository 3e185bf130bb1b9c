rule evaluate_method:
    """Every test episode's truth and estimate."""
    input:
        unpack(session.inputs("evaluate_method")),
    output:
        "results/evaluations/{name}.nc",
    log:
        "logs/evaluations/{name}.log",
    benchmark:
        "logs/evaluations/{name}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **session.resources("evaluate_method"),
    params:
        command=session.command("evaluate_method"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"


rule trace_episode:
    """One test episode from the inside, for a picture."""
    input:
        unpack(session.inputs("trace_episode")),
    output:
        "results/traces/{name}.nc",
    log:
        "logs/traces/{name}.log",
    benchmark:
        "logs/traces/{name}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **session.resources("trace_episode"),
    params:
        command=session.command("trace_episode"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"
