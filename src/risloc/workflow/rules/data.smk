rule generate_dataset:
    """A scenario's geometry, static channel and validation scenes."""
    input:
        unpack(session.inputs("generate_dataset")),
    output:
        "results/datasets/{name}.nc",
    log:
        "logs/datasets/{name}.log",
    benchmark:
        "logs/datasets/{name}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **session.resources("generate_dataset"),
    params:
        command=session.command("generate_dataset"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"


rule draw_test_scenes:
    """The test scenes, which only evaluations read."""
    input:
        unpack(session.inputs("draw_test_scenes")),
    output:
        "results/test_scenes/{name}.nc",
    log:
        "logs/test_scenes/{name}.log",
    benchmark:
        "logs/test_scenes/{name}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **session.resources("draw_test_scenes"),
    params:
        command=session.command("draw_test_scenes"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"


rule calibrate_noise:
    """The signal power from which a room's noise variance follows."""
    input:
        unpack(session.inputs("calibrate_noise")),
    output:
        "results/noise/{name}.nc",
    log:
        "logs/noise/{name}.log",
    benchmark:
        "logs/noise/{name}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **session.resources("calibrate_noise"),
    params:
        command=session.command("calibrate_noise"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"
