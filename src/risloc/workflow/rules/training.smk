rule tune_hyperparameters:
    """The Bayesian search of Section V-B, at the reference point."""
    input:
        unpack(session.inputs("tune_hyperparameters")),
    output:
        "results/search/{name}.nc",
    log:
        "logs/search/{name}.log",
    benchmark:
        "logs/search/{name}.tsv"
    priority: 2  # every training waits for it
    conda:
        ENVIRONMENT
    resources:
        **session.resources("tune_hyperparameters"),
    params:
        command=session.command("tune_hyperparameters"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"


rule train_model:
    """A scenario's base model, trained through the channel."""
    input:
        unpack(session.inputs("train_model")),
    output:
        "results/models/{name}.nc",
    log:
        "logs/models/{name}.log",
    benchmark:
        "logs/models/{name}.tsv"
    priority: 1  # left to the end, one would keep a single core busy for hours
    conda:
        ENVIRONMENT
    resources:
        **session.resources("train_model"),
    params:
        command=session.command("train_model"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"


rule fine_tune_model:
    """A copy of a base model, tuned for another T or SNR."""
    input:
        unpack(session.inputs("fine_tune_model")),
    output:
        "results/fine_tuned/{name}.nc",
    log:
        "logs/fine_tuned/{name}.log",
    benchmark:
        "logs/fine_tuned/{name}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **session.resources("fine_tune_model"),
    params:
        command=session.command("fine_tune_model"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"
