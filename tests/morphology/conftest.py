import pytest

from kbnlp.morphology import Glosser, read_igt
from kbnlp.morphology.evaluation import hold_out


@pytest.fixture(scope="session")
def split():
    return hold_out(read_igt("samples/glossed"), 0.2)


@pytest.fixture(scope="session")
def glosser(split):
    return Glosser().fit(split[0])
