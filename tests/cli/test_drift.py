"""Settings that differ among like nodes: the finding, the fleet's lines and diff."""
import pytest
from support.fleet import A100, H100, brief, found, judge, labelled
from support.program import report, run, section

USUAL = {"vbios_version": "96.00.99.00.0D", "power.limit [W]": "700.00 W",
         "ecc.mode.current": "Enabled", "persistence_mode": "Enabled",
         "mig.mode.current": "Disabled", "pcie.link.gen.max": "5"}
OLD = {"vbios_version": "96.00.74.00.0D"}
CAPPED = {"power.limit [W]": "500.00 W"}


def node(name, changes={}, on=range(8), model=H100):
    rows = [", ".join([str(i), model, *{**USUAL, **(changes if i in on else {})}.values()])
            for i in range(8)]
    return labelled(name, ", ".join(["index, name", *USUAL]), *rows)


def nodes(prefix, count, *args, **options):
    return "".join(node(f"{prefix}{i}", *args, **options) for i in range(1, count + 1))


def port(name, card, rate=400, firmware="28.39.1002", state="Active"):
    return labelled(name, f"CA '{card}'", f"\tFirmware version: {firmware}", "\tPort 1:",
                    f"\t\tState: {state}", f"\t\tRate: {rate}", "\t\tLink layer: InfiniBand")


def messages(log):
    return [(*row["nodes"], row["message"]) for row in judge(log)["findings"]]


@pytest.mark.parametrize("column, value, said", [
    ("vbios_version", "96.00.74.00.0D", "vbios 96.00.74.00.0D"),
    ("power.limit [W]", "500.00 W", "power_limit_w 500 W"),
    ("ecc.mode.current", "Disabled", "ecc_mode Disabled"),
    ("persistence_mode", "Disabled", "persistence_mode Disabled"),
    ("mig.mode.current", "Enabled", "mig_mode Enabled"),
    ("pcie.link.gen.max", "3", "pcie_gen_max 3")])
def test_each_setting_is_compared(column, value, said):
    [row] = judge(nodes("n", 2) + node("odd", {column: value}))["findings"]
    assert brief([row]) == [("config-drift", "warn", "odd")]
    assert row["message"].startswith(said + ", where most such nodes have ")


@pytest.mark.parametrize("usual, other, is_alarm", [
    (11, 1, True), (10, 2, True), (37, 3, True), (1, 1, False), (3, 2, False), (8, 4, False),
    (6, 6, False), (90, 10, False)])
def test_a_large_group_is_shown_and_is_no_alarm(usual, other, is_alarm):
    log = nodes("a", usual) + nodes("b", other, OLD)
    assert bool(found(log)) == is_alarm
    assert [len(row["nodes"]) for row in section("fleet", stdin=log)["settings"]] == [usual, other]


def test_a_stray_beside_two_large_groups():
    log = nodes("a", 6) + nodes("b", 5, OLD) + node("odd", {"vbios_version": "95"})
    assert found(log) == [("config-drift", "warn", "odd")]


def test_models_are_not_compared_with_each_other():
    log = nodes("h", 9) + node("a", CAPPED, model=A100)
    assert (found(log), section("fleet", stdin=log)["settings"]) == ([], [])


def test_the_gpus_of_a_single_node_are_compared():
    assert messages(node("n", CAPPED, on=[3])) == [
        ("n", "power_limit_w 500 W, where its other GPUs have 700 W (GPU 3)")]
    assert found(node("n", CAPPED, on=range(4))) == []


def test_the_peers_say_which_of_a_nodes_gpus_are_wrong():
    [(name, message)] = messages(nodes("n", 4) + node("odd", CAPPED, on=range(7)))
    assert name == "odd" and "500 W, where most such nodes" in message and "GPU 7" not in message


def test_a_mix_that_every_node_has_is_no_alarm():
    assert found(nodes("n", 6, {"mig.mode.current": "Enabled"}, on=[0])) == []


def test_a_value_that_is_unknown_does_not_differ():
    assert found(nodes("n", 4) + node("na", {"power.limit [W]": "[N/A]"})) == []


def test_kernels_are_compared():
    log = "".join(node(f"n{i}") + labelled(
        f"n{i}", f"Linux n{i} 5.15.0-{91 if i == 2 else 105}-generic #115-Ubuntu SMP Mon Apr 15 "
        "09:52:04 UTC 2024 x86_64 x86_64 x86_64 GNU/Linux") for i in range(4))
    assert messages(log) == [
        ("n2", "kernel 5.15.0-91-generic, where most such nodes have 5.15.0-105-generic")]


def test_a_port_is_compared_with_its_namesakes_and_only_while_it_is_up():
    def storage(name):
        return port(name, "mlx5_1", rate=100, firmware="22.1")
    log = "".join(port(f"n{i}", "mlx5_0") + storage(f"n{i}") for i in range(4))
    log += port("slow", "mlx5_0", rate=200) + storage("slow")
    log += port("old", "mlx5_0", firmware="28.1") + storage("old")
    log += port("down", "mlx5_0", rate=10, state="Down") + storage("down")
    assert sorted(found(log)) == [("config-drift", "warn", "old"), ("config-drift", "warn", "slow"),
                                  ("port-down", "fail", "down")]


def test_the_fleet_has_a_line_for_each_setting_that_varies():
    log = nodes("n", 11) + node("gpu005", OLD)
    text = run("fleet", stdin=log).stdout
    assert "\nvbios: 11 nodes 96.00.99.00.0D, gpu005 96.00.74.00.0D\n" in text
    assert "vbios (H100 80GB HBM3): 11" in run("fleet", stdin=log + node("a", model=A100)).stdout


def test_a_line_of_many_values_is_cut_short():
    log = "".join(node(f"n{i}", {"vbios_version": f"9{i}"}) for i in range(9))
    text = run("fleet", stdin=log).stdout
    assert "vbios: n0 90, n1 91, n2 92, n3 93, n4 94, n5 95, and 3 more\n" in text
    assert found(log) == []


@pytest.fixture(name="diff")
def diff_logs(tmp_path):
    def diff(old, new):
        (tmp_path / "old").write_text(old)
        (tmp_path / "new").write_text(new)
        return report("diff", tmp_path / "old", tmp_path / "new")["sections"]["changes"]
    return diff


def test_diff_shows_the_settings_that_changed(diff):
    changes = diff(nodes("n", 2), node("n1", OLD) + node("n2", CAPPED, on=[3, 4]))["changes"]
    assert changes == [
        {"node": "n1", "what": "vbios", "old": "96.00.99.00.0D", "new": "96.00.74.00.0D",
         "subject": None},
        {"node": "n2", "what": "power_limit_w", "old": "700 W", "new": "500 W",
         "subject": "gpu3, gpu4"}]


def test_drift_is_resolved_only_by_a_run_that_shows_the_setting(diff):
    old = nodes("n", 3) + node("odd", OLD)
    assert len(diff(old, nodes("n", 3) + node("odd"))["resolved_findings"]) == 1
    unread = diff(old, nodes("n", 3) + node("odd", {"vbios_version": "[N/A]"}))
    assert (unread["changes"], unread["resolved_findings"]) == ([], [])
