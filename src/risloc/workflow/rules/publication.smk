# These two have no outputs, so they run whenever they are asked for.


rule publish:
    """Writes the figures that are computed, and their cubes, to results/published/PRESET/."""
    input:
        errands.publishable,
    log:
        "logs/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=errands.command("publish"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"


rule published:
    """Redraws every published figure and verdict from its cubes, and checks the numbers."""
    log:
        "logs/published.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: errands.redrawing_processes
    params:
        command=errands.command("published"),
    shell:
        "{params.command:q} 2>&1 | tee -a {log:q} >&2"
