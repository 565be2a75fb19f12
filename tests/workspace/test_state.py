from tests.dashboard import loaded, run
from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig, evaluate
from utility_core.workspace.requests.evaluate import Evaluate


def test_the_configuration_file_holds_the_drawn_seed_and_repeats_the_run(tmp_path):
    original, release = people(300), generalised(people(300), 40)
    workspace = loaded(original, {"release": release}, quasi_identifiers=tuple(QI), target="y")
    workspace.set_config(ClassificationConfig(random_state=None, active_models=["naive_bayes"]))
    assert workspace.state.config_file().random_state is None
    shown = run(workspace, Evaluate)
    (path := tmp_path / "config.json").write_text(workspace.state.config_file().to_json())
    assert evaluate(original, {"release": release}, config=path).table().equals(shown.table())
