"""docs/own.md, run as written, on the smoke budgets."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from support import ROOT, SMOKE

from risloc import Action, Estimate, Lab, Method, fixed_design, load_settings
from risloc.episode.effects import measure_effects
from risloc.plan.figures import Plan
from risloc.store.code import module_digests
from risloc.training.trainer import Schedule, Trainer

BLOCKS = re.findall(
    r'```(\w+)(?: title="(.+)")?\n((?s:.*?))```', (ROOT / "docs/own.md").read_text("utf-8")
)
COMMANDS = {text.split()[0]: shlex.split(text)[1:] for kind, _, text in BLOCKS if kind == "sh"}
STUDY = ("study.yaml",)


@pytest.fixture(scope="module")
def studied(built, tmp_path_factory):
    """The page's files in a project, and its sweep built. Don't change it."""
    project = built.copy(tmp_path_factory.mktemp("own") / "my study")
    (project.path / "config.yaml").write_bytes(SMOKE.read_bytes())
    for _, title, text in BLOCKS:
        if title:
            (project.path / title).write_text(text, "utf-8")
    project.snakemake(*COMMANDS["snakemake"], files=())
    return project


def test_the_sweep_shows_both_methods_and_trains_the_one_with_parameters(studied):
    table = pd.read_csv(studied.path / "figures/by_hardware.csv").set_index(
        ["panel", "series", "x"]
    )
    assert table.y["a", "Middle", "1bit"] == pytest.approx(table.y["a", "blind_guess", "1bit"])
    assert table.y["a", "Products", "1bit"] != table.y["a", "Products", "continuous"]
    models = [path.name.split("_")[0] for path in studied.path.glob("results/models/*_snr20_*.nc")]
    assert models == ["Products"] * 2
    assert "moved on" not in studied.risloc("provenance", "figures/by_hardware.pdf", "--verify")


def test_editing_a_methods_file_or_its_helper_reruns_only_its_jobs(studied, tmp_path):
    project = studied.copy(tmp_path / "copy")
    file = project.path / "middle.py"
    file.write_text("# a note\n" + file.read_text("utf-8"), "utf-8")
    assert project.planned("figures/by_hardware.pdf", files=STUDY) == {}
    file.write_text(file.read_text("utf-8") + "import helper\n", "utf-8")
    planned = []
    for value in (1, 2):
        (project.path / "helper.py").write_text(f"VALUE = {value}")
        jobs = project.planned("figures/by_hardware.pdf", files=STUDY)
        assert jobs.keys() == {"evaluate_method", "summarise_results", "plot_sweep", "place_sweep"}
        assert all("/Middle_" in path for path in jobs["evaluate_method"])
        planned += jobs["evaluate_method"]
    assert len(set(planned)) == 4


def test_an_unfinished_class_is_named_before_any_job(studied, tmp_path):
    project = studied.copy(tmp_path / "copy")
    file = project.path / "middle.py"
    file.write_text(file.read_text("utf-8").replace("def observe", "def look"), "utf-8")
    output = project.snakemake(*COMMANDS["snakemake"], files=(), status=1)
    assert output.splitlines()[-1] == "risloc: method Middle: it must define observe"


def test_the_library_example(studied, monkeypatch):
    monkeypatch.chdir(studied.path)
    (example,) = [text for kind, title, text in BLOCKS if kind == "python" and not title]
    exec(example, names := {})
    assert names["phase"].grad.any()
    assert names["cube"].position.shape == (20, 1, 2)


def test_the_look_at_a_room(studied, tmp_path):
    project = studied.copy(tmp_path / "copy")
    output = project.risloc(*COMMANDS["risloc"], "pilots={ris_states: table_i, snr_db: 10}")
    assert re.search(r"Dipoles: 2\d\d .*24 in the RIS, 2 at the BS, 8 mobile", output)
    assert "below the noise" in output
    assert "core-hours" in output
    assert (project.path / "figures/room.pdf").stat().st_size > 10_000


def test_the_hardware_file_gives_two_states():
    (text,) = [text for _, title, text in BLOCKS if title == "hardware.yaml"]
    lab = Lab(load_settings(SMOKE, yaml.safe_load(text)))
    method, seen = lab.method("matched_field"), []
    method.observe = lambda o, observe=method.observe: (seen.append(o.action.ris_state), observe(o))
    lab.evaluate(method, 1)
    assert set(torch.cat(seen).flatten().tolist()) == {1, -1}


def test_the_office_has_no_line_of_sight_and_every_figure_can_be_planned():
    lab = Lab(load_settings(ROOT / "examples/office.yaml"), tabulate=False)
    rng = np.random.default_rng(0)
    effects = measure_effects(lab.room, lab.channel, lab.settings.pilots, lab.scenes(100), rng)
    assert effects.line_of_sight == effects.direct == 0
    assert effects.ris > 0.01
    plan = Plan(lab.settings)
    assert all(plan.figure(name).path for name in plan.names)


class Beams(Method):
    """Its one parameter is complex."""

    def __init__(self, briefing):
        super().__init__(briefing)
        self.beam = torch.nn.Parameter(torch.ones(4, dtype=torch.complex64))

    def start(self, episodes, rng):
        self.episodes = episodes

    def act(self, frame):
        action = Action(
            *(part[frame].expand(self.episodes, -1) for part in fixed_design(self.briefing))
        )
        return replace(action, bs_beam=self.beam.sgn().expand(self.episodes, -1))

    def observe(self, observation):
        self.y = observation.y

    def estimate(self):
        return Estimate(torch.view_as_real(self.y), self.y.angle())


def test_complex_parameters_train_and_resume(lab):
    unbroken, resumed = (Trainer(Beams(lab.briefing), Schedule(1, 24, 8, 0.1), 0, ()) for _ in "ab")
    unbroken.advance()
    resumed.restore({name: value.copy() for name, value in unbroken.state().items()})
    for trainer in (unbroken, resumed):
        list(trainer.steps())
    np.testing.assert_equal(resumed.state(), unbroken.state())
    assert resumed.method.beam.imag.any()
    assert not any(np.iscomplexobj(value) for value in resumed.state().values())


def test_a_digest_follows_imports_through_a_helper_package(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "mine/method.py": "from helpers.net import f",
        "mine/helpers/__init__.py": "",
        "mine/helpers/net.py": "from . import gain\nimport helpers.other",
        "mine/helpers/gain.py": "",
        "mine/helpers/other.py": "",
    }
    (tmp_path / "mine/helpers").mkdir(parents=True)
    for name, text in (files | {"mine/unused.py": ""}).items():
        (tmp_path / name).write_text(text)
    assert module_digests(["mine/method.py"]).keys() == files.keys()


def test_a_method_that_takes_one_episode_at_a_time_learns_the_same(lab):
    together, singly = (Trainer(Beams(lab.briefing), Schedule(1, 8, 8, 0.1), 0, ()) for _ in "ab")
    singly.method.episodes_at_once = 1
    assert singly.train_step() == pytest.approx(together.train_step(), rel=1e-4)
    assert singly.method.episodes == 1
    torch.testing.assert_close(
        singly.method.beam.grad, together.method.beam.grad, rtol=1e-3, atol=1e-6
    )
