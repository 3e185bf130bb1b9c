"""Settings as people type them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, Project

from risloc import RislocError, load_settings
from risloc.config.loading import flatten, read_yaml, validate
from risloc.config.settings import Settings
from risloc.plan.figures import Plan

CLEAN = "training:\n  epochs: 30\n  learning_rate: 0.001\npilots:\n  snr_db: 20\n"


def test_config_yaml_lists_every_setting_at_its_default():
    shipped = read_yaml(ROOT / "config.yaml")
    assert validate(shipped) == Settings()
    assert flatten(shipped).keys() == flatten(Settings().model_dump()).keys()


def test_the_docs_name_every_setting():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    assert [key for key in flatten(Settings().model_dump()) if key.split(".")[-1] not in page] == []


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "# Müürsepp’s réglages, λ/2\n" + CLEAN,
        CLEAN.replace("30", '"30"').replace("0.001", "'0.001'"),
        CLEAN.replace("0.001", "1e-3").replace("30", "3e1").replace("20", "20.0"),
        "pilots: {snr_db: 20}\nroom:\ntraining: {learning_rate: 0.001, epochs: 30}",
    ],
)
def test_every_spelling_gives_the_same_jobs(tmp_path, typed):
    clean, messy = tmp_path / "clean.yaml", tmp_path / "my settings.yaml"
    clean.write_text(CLEAN)
    messy.write_bytes(typed.encode())
    assert (
        Plan(load_settings(messy)).figure("fig5").path
        == Plan(load_settings(clean)).figure("fig5").path
    )


def test_later_layers_win(tmp_path):
    base = tmp_path / "config.yaml"
    base.write_text("training: {epochs: 7, units: 9}\nevaluation: {episodes: 5}")
    settings = load_settings({"evaluation": {"episodes": 11}}, {"preset": "draft"}, base=base)
    assert (settings.training.units, settings.training.epochs, settings.evaluation.episodes) == (
        9,
        20,
        11,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "training: {epoch: 3}",
            "training.epoch: unknown key; the nearest valid one is training.epochs",
        ),
        ("snr_db: 3", "the nearest valid one is pilots.snr_db"),
        ("training.epochs: 3", "write it as a section"),
        ("seeds: [0]\nseeds: [1]", 'line 2: repeated key "seeds"'),
        ("pilots: {snr_db: .nan}", "pilots.snr_db: should be a finite number"),
        ("training: {learning_rate: nan}", "training.learning_rate: should be a finite number"),
        ("training: {learning_rate: '0,001'}", "training.learning_rate: should be a valid number"),
        ("training: {epochs: true}", "training.epochs: should be a number"),
        ("training: {epochs: 2.5}", "training.epochs: should be a valid integer"),
        ("training: 3", "training: should be a section"),
        ("preset: fast", "preset: should be 'paper', 'draft' or 'quick'"),
        ("seeds: [1, 1]", "seeds: should list at least one value, and none twice"),
        ("methods: [propsed]", "methods: propsed is unknown; the nearest is proposed"),
        ("methods: ['$(touch x)']", "methods[0]: "),
        ("- a\n- b", "expected lines of the form"),
        ("a:\n\tb: 1", "line 2"),
        ("scenario: {n_sensors: 100}", "scenario.n_sensors: 100 must be less than n_ris"),
        ("axes: {n_ris: [8]}", "scenario.n_sensors: 8 must be less than n_ris, 8 (at the point"),
        ("room: {carrier_ghz: 3.5e9}", "room.carrier_ghz: should be less than"),
        ("room: {bs: {orientation: 80}}", "room.bs.orientation: should be in radians"),
        ("methods: [../mine.py:Mine]", "methods[0]: should name a file inside"),
        ("methods: [nowhere.py:Mine]", "nowhere.py can't be read: No such file"),
        ("methods: [a.py:Mine, b.py:Mine]", "the name Mine is taken"),
        (
            "sweeps: {a: {x: n_ris, values: [20]}}",
            "sweeps.a: n_ris is no setting; the nearest is scenario.n_ris",
        ),
        ("sweeps: {a: {x: seeds, values: [1]}}", "sweeps.a: seeds can't be varied"),
        (
            "sweeps: {a: {x: scenario.n_ris, values: [20, '20']}}",
            "sweeps.a: it lists a value twice",
        ),
        ("sweeps: {a: {x: scenario.n_ris, values: [x]}}", "sweeps.a: scenario.n_ris: should be"),
        (
            "sweeps: {a: {x: scenario.n_ris, values: [20], metric: m}}",
            "sweeps.a.metric: unknown key",
        ),
        (
            "sweeps: {a: {x: scenario.n_ris, values: [20], y: rmse}}",
            "sweeps.a.y[0]: should be 'position_rmse'",
        ),
        ("sweeps: {a: {values: [20]}}", "sweeps.a.x: it is missing"),
        ("sweeps: {fig6: {x: scenario.n_ris, values: [20]}}", "sweeps.fig6: that name is taken"),
        ("scenario: {walls: 1, n_ris: 300}", "scenario.n_ris: panel 1 has 300 elements"),
        ("scenario: {walls: 5}", "scenario.walls: 5 is more than the 4 panels"),
        (
            "room: {outline: [[0,0],[9,0],[9,9],[0,9]]}\nscenario: {n_scatterers: 30}",
            "too small for 30 SOs",
        ),
        ("room: {outline: [[0,0],[30,30],[30,0],[0,30]]}", "room.outline: its sides cross"),
        (
            "room: {inner_walls: [[[9,9],[20,20]], [[9,20],[20,9]]]}",
            "inner_walls[0]: it crosses or overlaps",
        ),
        ("room: {inner_walls: [[[9,9],[50,9]]]}", "room.inner_walls[0]: it crosses room.outline"),
        ("room: {bs: {position: [40, 4]}}", "room.bs.position: [40.0, 4.0] is outside the room"),
        (
            "room: {bs: {position: [5, 0.01], orientation: 0}}",
            "room.bs.position: two dipoles coincide",
        ),
        ("room: {clearance: {ue_wall: 0.5}}", "room.clearance.ue_wall: dipoles could touch"),
        ("room: {outline: [[0,0],[9000,0],[0,9000]]}", "the limit is 6,000"),
        ("bcrlb: {cell: 0.01}", "bcrlb.cell: the grid would have"),
        (
            "room: {ue: {region: [[9.1,9],[9.4,9],[9.4,19],[9.1,19]]}}",
            "room.ue.placement: no multiple",
        ),
        (f"seeds: {list(range(500))}", "the limit is 20,000"),
    ],
)
def test_a_mistake_gets_one_line_that_names_its_key(tmp_path, text, message):
    (file := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(RislocError) as caught:
        Plan(load_settings(file)).figure("fig6")
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


@given(
    st.sampled_from(sorted(flatten(Settings().model_dump()))),
    st.recursive(
        st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
        st.lists,
        max_leaves=5,
    ),
)
def test_no_value_causes_a_traceback(key, value):
    for part in reversed(key.split(".")):
        value = {part: value}
    try:
        plan = Plan(load_settings(value))
        assert plan.figure("fig5").path.startswith("results/plots/fig5-")
    except RislocError as error:
        assert "\n" not in str(error)


def test_snakemake_prints_that_line_and_no_more(tmp_path):
    project = Project.new(tmp_path / "study")
    output = project.snakemake("--cores", "1", "--config", "training={epoch: 3}", status=1)
    assert (
        output == "risloc: training.epoch: unknown key; the nearest valid one is training.epochs\n"
    )
    output = project.snakemake("--cores", "1", "--config", "axes={n_ris: [2]}", status=1)
    assert output.splitlines()[-1].startswith("risloc: scenario.n_sensors")
    assert "Traceback" not in output
    assert not (project.path / "results").exists()


@pytest.mark.parametrize(
    "typed",
    [
        "--config preset=quick --config seeds=1",
        "--config seeds=1 seeds=2",
        "-C training={units:2,units:3}",
    ],
)
def test_a_repeat_on_the_command_line_is_refused(tmp_path, typed):
    arguments = [word.replace(":", ": ") for word in typed.split()]
    output = Project.new(tmp_path / "study").snakemake("-n", *arguments, status=1)
    assert re.fullmatch(r"risloc: --config: .*(once|repeated).*\n", output)
