import tempfile

import pytest

pytest_plugins = ["deskhand.pytest_plugin", "pytester"]


@pytest.fixture(scope="session", autouse=True)
def private_folders():
    """Keeps the tests from the developer's config, state and sandboxes. A socket's path must be short."""
    with tempfile.TemporaryDirectory(prefix="dh") as folder, pytest.MonkeyPatch.context() as patch:
        for name in ("DESKHAND_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, f"{folder}/{name.split('_')[1].lower()}")
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "DESKHAND_CONFIG", "DESKHAND_OCR_MODELS"):
            patch.delenv(name, raising=False)
        yield
