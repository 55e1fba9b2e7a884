import shutil

import pytest

from tests.pipeline.dump_files import arguments, towns_and_people


@pytest.fixture(scope="module")
def clean(once, command):
    """A folder with dumps, their cache and their corpus."""
    return once("towns", lambda f: command(*arguments(towns_and_people().write(f / "dumps"), f)))


@pytest.fixture
def built(clean, tmp_path):
    """A copy of `clean` that a test may change."""
    return shutil.copytree(clean, tmp_path / "built")
