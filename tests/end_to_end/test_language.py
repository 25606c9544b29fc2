import json

import jsonschema
import pytest
import yaml


def test_reference_is_fresh(clustersim, root):
    written = (root / "docs" / "reference.md").read_text(encoding="utf-8")
    assert written == clustersim("schema", "--markdown").stdout, "run: clustersim schema --markdown > docs/reference.md"


@pytest.fixture
def validator(clustersim):
    schema = json.loads(clustersim("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def as_json(path):
    """JSON's keys are text, as an editor's are."""
    return json.loads(json.dumps(yaml.safe_load(path.read_text(encoding="utf-8"))))


def test_every_example_keeps_to_the_schema(validator, root, stream):
    for path in [stream, *sorted((root / "scenarios" / "examples").rglob("*.yaml"))]:
        assert validator.is_valid(as_json(path)), f"{path}: {next(validator.iter_errors(as_json(path))).message}"


def test_the_schema_takes_a_resolved_scenario_and_refuses_wrong_names(clustersim, validator, small):
    validator.validate(clustersim.json("check", small))
    for right, wrong in [("gpus:", "gpu:"), ("fixed", "fix"), ("dgx-h100", "dgx-h101"), ("jobs:", "job:")]:
        assert not validator.is_valid(yaml.safe_load(small.read_text().replace(right, wrong)))


def test_check_prints_a_scenario_that_checks_to_itself(clustersim, small):
    resolved = clustersim("check", small, "--set", "jobs.hold.gpus=75%").stdout
    assert yaml.safe_load(resolved)["jobs"]["hold"]["gpus"] == 12
    assert clustersim("check", "-", input=resolved).stdout == resolved


def test_catalog_lists_and_shows_entries(clustersim):
    assert "h100-sxm" in clustersim("catalog", "gpus").stdout
    assert "memory_bandwidth" in yaml.safe_load(clustersim("catalog", "h100-sxm").stdout)
    assert "h100-sxm" in clustersim("catalog", "h100", status=2).stderr


@pytest.mark.parametrize("key, value", [("cluster.fabric.technology.efficiency", "1e-300"),
                                        ("cluster.nodes.compute.server.nics.rate", "1e-9 b/s")])
def test_a_transfer_that_would_outlast_the_clock_is_an_input_error(clustersim, small, key, value):
    job = "jobs.hold={kind: collective, op: all-reduce, size: 1 GiB, gpus: 16}"
    assert "292 years" in clustersim("run", small, "--set", job, "--set", f"{key}={value}", status=2).stderr
