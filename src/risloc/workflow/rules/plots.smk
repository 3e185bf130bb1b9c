rule plot_sweep:
    """One of Figures 3 to 8, with its CSV file."""
    input:
        unpack(session.inputs("plot_sweep")),
    output:
        multiext("results/plots/{name}", ".pdf", ".png", ".csv"),
    log:
        "logs/plots/{name}.log",
    benchmark:
        "logs/plots/{name}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **session.resources("plot_sweep"),
    params:
        command=session.command("plot_sweep"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"


rule draw_picture:
    """A figure that has no CSV file."""
    input:
        unpack(session.inputs("draw_picture")),
    output:
        multiext("results/pictures/{name}", ".pdf", ".png"),
    log:
        "logs/pictures/{name}.log",
    benchmark:
        "logs/pictures/{name}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **session.resources("draw_picture"),
    params:
        command=session.command("draw_picture"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"
