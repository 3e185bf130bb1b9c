import pytest
import torch
from filelock import FileLock
from hypothesis import HealthCheck, settings
from support import SMOKE, Project

from risloc import Lab, load_settings

torch.set_num_threads(1)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def lab():
    """A small room, with the paper's grid and two SOs."""
    small = {
        "scenario": {"n_scatterers": 2, "n_ris": 24, "n_sensors": 4},
        "pilots": {"frames": 6},
        "training": {"layers": 1, "units": 8},
        "bcrlb": {"cell": 0.1, "orientations": 96, "samples": 4, "design_steps": 6},
        "evaluation": {"validation_episodes": 128},
    }
    return Lab(load_settings(SMOKE, small))


@pytest.fixture(scope="session")
def built(tmp_path_factory, worker_id):
    """A project in which the default target was built on the smoke settings. Don't change it."""
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent
    project, log = Project(shared / "my study"), shared / "built.log"
    with FileLock(shared / "built.lock"):
        if not log.exists():
            log.write_text(Project.new(project.path).snakemake("--cores", "2"), "utf-8")
    project.output = log.read_text("utf-8")
    return project


@pytest.fixture
def project(built, tmp_path):
    """A copy of the built project."""
    return built.copy(tmp_path / "copy of it")
