"""SciPy's own tests of the complex and real transforms, from the installed SciPy."""

import re
from pathlib import Path

import scipy.fft
from support import HERE, run_python

RUN = """
    import sys, pytest
    sys.path.append(sys.argv[1])
    options = "-q -rs -p scipy_plugin -p no:cacheprovider --assert=plain".split()
    sys.exit(pytest.main(options + sys.argv[2:]))
"""


def test_scipys_own_tests(tmp_path):
    folder = Path(scipy.fft.__file__).parent
    files = [*folder.glob("**/test_basic.py"), folder / "tests/test_multithreading.py"]
    assert len(files) == 3
    fixtures = f"--confcutdir={folder.parent}"
    printed = run_python(RUN, HERE, fixtures, *files, folder=tmp_path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    print(printed)
    assert int(re.search(r"(\d+) passed", printed)[1]) > 500
    assert int(re.search(r"(\d+) transforms reached anysize", printed)[1]) > 10000
