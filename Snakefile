# The rules ship inside the package; config.yaml beside this file holds the settings.
from importlib.resources import files


include: str(files("risloc") / "workflow" / "main.smk")


rule all:
    input:
        session.targets(),
