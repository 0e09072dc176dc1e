"""How many GPUs a Kubernetes node has, and which of them are free."""
import json

import pytest
from support.program import FIXTURES, run, section

DESCRIBED = (FIXTURES / "inventory/11_describe.txt").read_text()
GKE = "cloud.google.com/gke-"


def node(units=4, ready="True", resource="nvidia.com/gpu", labels=None):
    return {"kind": "Node", "metadata": {
        "name": "n1", "labels": labels or {"nvidia.com/gpu.count": "4"}}, "status": {
            "capacity": {resource: str(units)}, "conditions": [{"type": "Ready", "status": ready}]}}


def pod(*claims, on="n1"):
    return {"kind": "Pod", "metadata": {"name": "p"}, "status": {"phase": "Running"},
            "spec": {"nodeName": on, "resourceClaims": [{"name": name} for name in claims]}}


def summary(*items):
    return section("inventory", stdin=json.dumps({"kind": "List", "items": items}))["summary"]


@pytest.mark.parametrize("items, free", [
    ([node(), pod()], 4),
    ([node(), pod("gpus")], 0),
    ([node(), pod("compute-domain-channel")], 4),
    ([node(), pod("nic", on="cpu1")], 4),
    ([node(ready="Unknown"), pod()], 0),
    ([node(units=0), pod()], 0),
])
def test_a_gpu_is_free_only_if_a_pod_could_get_it(items, free):
    found = summary(*items)
    assert (found["nodes"], found["gpus"], found["unallocated"]) == (1, 4, free)


@pytest.mark.parametrize("product, per_card", [
    ("GB200-MIG-1g.47gb", 4), ("GB300-MIG-1g.35gb", 7), ("GB300-MIG-1g.70gb", 4),
    ("H200-MIG-1g.35gb", 4), ("H100-80GB-HBM3-MIG-1g.10gb.me", 1),
    ("RTX-PRO-6000-Blackwell-MIG-1g.24gb", 4), ("RTX-PRO-6000-Blackwell-MIG-2g.48gb", 2),
])
def test_mig_geometry_depends_on_the_model(product, per_card):
    labels = {"nvidia.com/gpu.product": f"NVIDIA-{product}",
              "nvidia.com/gpu.count": str(8 * per_card)}
    assert summary(node(8 * per_card, labels=labels))["gpus"] == 8


@pytest.mark.parametrize("units, resource, labels", [
    (8, "nvidia.com/gpu", {GKE + "max-shared-clients-per-gpu": "4"}),
    (42, "nvidia.com/gpu", {GKE + "max-shared-clients-per-gpu": "3",
                            GKE + "gpu-partition-size": "1g.5gb"}),
    (16, "amd.com/gpu", {"amd.com/gpu.compute-memory-partition": "cpx_nps4"}),
])
def test_units_are_not_cards(units, resource, labels):
    assert summary(node(units, resource=resource, labels=labels))["gpus"] == 2


def test_described_nodes():
    text = DESCRIBED + "\n\n" + DESCRIBED.replace("n1", "n2").replace("True ", "False")
    found = section("inventory", stdin=text)
    assert [(row["node"], row["gpus"], row["allocated"], row["unallocated"])
            for row in found["nodes"]] == [("n1", 4, 3, 1), ("n2", 4, 3, 0)]
    assert found["gpus"][0]["model"] == "NVIDIA-A40"


def test_a_described_pod_is_no_node():
    run("inventory", stdin=DESCRIBED.replace("Roles:", "Namespace:"), exit=3)
