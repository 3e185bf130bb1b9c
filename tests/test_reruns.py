"""What runs again after each kind of change: dry runs against one built tree."""

import ast
import os
import shutil

import pytest

from risloc.store.code import digest_of, syntax

TRAINING = {"tune_hyperparameters", "train_model", "fine_tune_model"}
PRESENTATION = {
    "summarise_results",
    "judge_claims",
    "plot_sweep",
    "draw_picture",
    "place_sweep",
    "place_picture",
    "place_claims",
}


@pytest.fixture(params=["with .snakemake", "without"])
def tree(request, project):
    if request.param == "without":
        shutil.rmtree(project.path / ".snakemake")
    return project


def computed(jobs):
    """The names of the results that cost something."""
    return [path.split("/")[-1] for rule in jobs.keys() - PRESENTATION for path in jobs[rule]]


def behave_differently(text):
    return text + "\nCHANGED = True\n"


def test_nothing_after_a_copy_a_touch_or_a_reformat(tree):
    assert tree.planned() == {}
    for age, folder in enumerate(["datasets", "noise", "models", "evaluations", "plots"]):
        for path in tree.path.glob(f"results/{folder}/*"):
            os.utime(path, (2e9 - age, path.stat().st_mtime + 10 - age))
    for module in ("physics/channel.py", "training/trainer.py", "figures/style.py"):
        tree.edit_source(
            module,
            lambda text: "# note\n" + ast.unparse(ast.parse(text)).replace('"""', '"""New. ', 1),
        )
    tree.edit_source("workflow/rules/training.smk", lambda text: text.replace("tee -a", "tee  -a"))
    assert tree.planned() == {}


def test_nothing_after_respelling_or_reordering(tree):
    text = (tree.path / "smoke.yaml").read_text().replace("0.001", "1e-3")
    text = text.replace("frames: 4, snr_db: 30", 'snr_db: 30.0, frames: "4"').replace(
        "[8, 12]", "[12, 8]"
    )
    (tree.path / "smoke.yaml").write_text(text)
    assert tree.planned() == {}


def test_a_plots_code_redraws_that_plot(tree):
    tree.edit_source("figures/room_plan.py", behave_differently)
    assert tree.counts() == {"draw_picture": 1, "place_picture": 1}
    tree.edit_source("figures/style.py", behave_differently)
    assert tree.counts() == {
        "draw_picture": 6,
        "place_picture": 6,
        "plot_sweep": 6,
        "place_sweep": 6,
    }


@pytest.mark.parametrize(
    ("change", "mark", "count"),
    [
        ("axes={n_ris: [8, 10, 12]}", "nris10", 1 + 3 + 4),
        ("axes={snr_db: [20, 30]}", "snr20", 3 + 4),
        ("seeds=[0, 1]", "seed1", 9 + 9),
    ],
)
def test_one_more_value_runs_only_its_points(tree, change, mark, count):
    jobs = tree.planned("--config", change)
    assert [mark in name for name in computed(jobs)] == [True] * count
    assert {"summarise_results", "plot_sweep", "place_sweep"} <= jobs.keys()


@pytest.mark.parametrize("what", ["setting", "code"])
def test_a_training_change_spares_the_datasets_and_bcrlb(tree, what):
    if what == "code":
        tree.edit_source("training/loss.py", behave_differently)
    jobs = tree.planned(*["--config", "training={learning_rate: 2e-3}"] * (what == "setting"))
    assert jobs.keys() - PRESENTATION == TRAINING | {"evaluate_method", "trace_episode"}
    assert (len(jobs["train_model"]), len(jobs["evaluate_method"])) == (6, 9)
    assert not any(name.startswith(("bcrlb", "posterior")) for name in computed(jobs))


@pytest.mark.parametrize("what", ["setting", "code"])
def test_a_bcrlb_change_spares_every_training(tree, what):
    if what == "code":
        tree.edit_source("episode/information.py", behave_differently)
        assert not tree.planned().keys() & TRAINING
        tree.edit_source("episode/information.py", lambda text: text.replace("CHANGED = True", ""))
        tree.edit_source("methods/grid/screening.py", behave_differently)
    jobs = tree.planned(*["--config", "bcrlb={samples: 3}"] * (what == "setting"))
    assert sorted(name[:5] for name in computed(jobs)) == ["bcrlb", "bcrlb", "poste"]


def test_more_test_episodes_need_no_training(tree):
    jobs = tree.planned("--config", "evaluation={episodes: 7}")
    assert jobs.keys() - PRESENTATION == {"draw_test_scenes", "evaluate_method", "trace_episode"}


def test_a_lost_dataset_is_rebuilt_without_training_again(tree):
    tree.one("results/datasets/*nris12*.nc").unlink()
    assert tree.planned() == {}
    jobs = tree.planned("--config", "evaluation={episodes: 7}")
    assert len(jobs["generate_dataset"]) == 1
    assert not jobs.keys() & TRAINING


@pytest.mark.parametrize("module", [None, "physics/dense.py", "physics/relaxation.py"])
def test_a_physics_change_runs_everything(tree, module):
    if module:
        tree.edit_source(module, behave_differently)
    counts = tree.counts(*["--config", "room={dipoles: {ris: {chi: 0.21}}}"] * (module is None))
    for rule, folder in [
        ("generate_dataset", "datasets"),
        ("train_model", "models"),
        ("evaluate_method", "evaluations"),
    ]:
        assert counts[rule] == len(list(tree.path.glob(f"results/{folder}/*.nc")))
    assert counts["place_sweep"] == 6


def test_back_to_an_earlier_preset_is_only_a_copy(tree):
    figure, other = (
        tree.path / "figures/fig8.pdf",
        ["--config", "preset=quick", "search={enabled: true}"],
    )
    first = figure.read_bytes()
    tree.snakemake("figures/fig8.pdf", "--cores", "1", *other)
    assert figure.read_bytes() != first
    os.utime(figure, (4e9, 4e9))
    assert tree.counts() == {"place_sweep": 1}
    tree.snakemake("--cores", "1")
    assert figure.read_bytes() == first


def test_prune_lists_what_is_out_of_reach_and_deletes_only_when_told(project):
    notes = project.path / "results/models/my notes.txt"
    notes.write_text("mine")
    assert project.risloc("prune", "--configfile", "smoke.yaml").startswith("0 files")
    fewer = ["--configfile", "smoke.yaml", "--config", "axes={n_ris: [12]}"]
    before = set(project.path.glob("results/*/*"))
    listed = {
        project.path / line.split(" MB  ")[1]
        for line in project.risloc("prune", *fewer).splitlines()[:-1]
    }
    assert set(project.path.glob("results/*/*")) == before
    assert listed >= {path for path in before if "nris8" in path.name}
    project.risloc("prune", "--delete", *fewer)
    assert set(project.path.glob("results/*/*")) == before - listed
    assert notes.exists()
    assert computed(project.planned("--config", "axes={n_ris: [12]}")) == []


def test_a_code_digest_is_the_same_in_every_python_version():
    source = 'def f(a, *, b: int = 2):\n    """Doc."""\n    return f"λ{a:{b}.1f}{b!r}", [x for x in a[1:]]\n'
    assert digest_of(syntax(ast.parse(source)))[:12] == "ec8c5ada2b51"
    for prefix in ("", "lazy "):
        imports = ast.parse(f"{prefix}import a\n{prefix}from b import c")
        assert digest_of(syntax(imports))[:12] == "2a7c64d90862"
