"""The main path, in a second browser."""
import pytest

firefoxes = pytest.importorskip("support.firefox", reason="needs python3-selenium")


@pytest.fixture
def firefox(tmp_path):
    if not firefoxes.FIREFOX:
        pytest.skip("needs firefox-esr on PATH")
    with firefoxes.Firefox(tmp_path) as instance:
        try:
            instance.connect()
        except OSError as error:
            pytest.skip(f"this Firefox cannot be driven: {error}")
        yield instance


def test_from_the_map_to_a_node_and_through_the_explorer_and_back(firefox, example):
    firefox.open(example).click(".tile.fail")
    assert firefox.texts(".node-view h2") == ["orion-r2-14"]
    assert firefox.terms(".lead")["Action"] == "Reboot"
    firefox.travel(-1)
    assert firefox.texts("dialog") == []
    firefox.travel(1)
    assert firefox.texts(".node-view h2") == ["orion-r2-14"]

    firefox.click(".node-view .close")
    firefox.click("nav a", "GPU Inventory")
    firefox.type(".filters input", "lyra-h[01-02]")
    assert firefox.terms("#inventory .cards:not(.small)")["Total GPUs"] == "16 of 264"
    firefox.click("[role=tab]", "Topology")
    firefox.click(".block")
    assert firefox.terms("dialog")["Node"] == "lyra-h01"
    for _ in ("panel", "tab", "search"):
        firefox.travel(-1)
    assert (firefox.texts("dialog"), firefox.texts(".filters .count")) == ([], ["264 GPUs"])
