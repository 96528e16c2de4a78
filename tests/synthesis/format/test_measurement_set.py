"""The reader and the writer of Measurement Sets against python-casacore. The argument is set_probe."""

import ctypes
import io
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

import numpy as np
import simulate

try:
    from casacore import tables
except ImportError:
    print("skipped: no python-casacore")
    sys.exit(77)

PROBE = sys.argv.pop(1)
REAL = Path(__file__).resolve().parents[4] / "shared/data/image/vis"
CODES = (None, 1, 2, 3, 4, -1, -3, -4, -2, -5, -7, -8, -6)
SHAPES = {0: (6, 4), 2: (70, 2)}  # by data description; number 1 has no rows
ROWS = 60


def opened(path, writable=False):
    return tables.table(str(path), readonly=not writable, ack=False)


def noise(generator, shape):
    return generator.standard_normal((*shape, 2), "f").view("F")[..., 0]


def make_mixed(path):
    """Two shapes of row in blocks, by turns and at random, two fields, and weight spectra for some rows."""
    generator = np.random.default_rng(1)
    columns = [
        tables.makearrcoldesc(name, 0, ndim=2, valuetype=kind)
        for name, kind in (("DATA", "complex"), ("WEIGHT_SPECTRUM", "float"))
    ]
    # Rows that are added later are not counted in the description.
    tables.default_ms(str(path), tables.maketabdesc(columns)).close()
    with opened(path, True) as table:
        table.addrows(ROWS)
        numbers = np.r_[[0] * 10, [2] * 10, [0, 2] * 10, generator.choice([0, 2], 20)]
        table.putcol("DATA_DESC_ID", numbers)
        table.putcol("UVW", generator.random((ROWS, 3)))
        table.putcol("TIME", generator.random(ROWS))
        table.putcol("FLAG_ROW", generator.random(ROWS) < 0.2)
        for name in ("ANTENNA1", "ANTENNA2", "FIELD_ID"):
            table.putcol(name, generator.integers(2, size=ROWS))
        for row, shape in enumerate(map(SHAPES.get, numbers)):
            table.putcell("DATA", row, noise(generator, shape))
            table.putcell("FLAG", row, generator.random(shape) < 0.3)
            table.putcell("WEIGHT", row, generator.random(shape[1]))
            if row < 35 or row % 3 == 0:
                table.putcell("WEIGHT_SPECTRUM", row, generator.random(shape))
    simulate.describe_window(path, 1e9 + 1e6 * np.arange(6), 1e6, [9, 12, 10, 11])
    simulate.describe_window(path, [1e8], 1e6, [13])
    simulate.describe_window(path, 2e9 - 1e6 * np.arange(70), -1e6, [8, 5])
    simulate.fill_table(path / "FIELD", NAME=["A", "B"], PHASE_DIR=[[[1.0, 0.5]], [[-1.0, -0.5]]])


def make_tiled(path):
    seen = simulate.observe(simulate.made_up_array(stations=5), 6, 1e9 + 1e6 * np.arange(6))
    seen.add_noise(1)
    seen.flag(0.2)
    simulate.write_measurement_set(seen, path)


def cells(table, column):
    """None stands for an empty one."""
    return list(table.getvarcol(column).values()) if table.isvarcol(column) else list(table.getcol(column))


def contents(folder, pattern="**/*"):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob(pattern) if path.is_file()}


def all_columns(path):
    with opened(path) as table:
        return {name: [np.array(cell).tobytes() for cell in cells(table, name)] for name in table.colnames()}


def probe(*arguments, **options):
    return subprocess.run([PROBE, *map(str, arguments)], capture_output=True, check=False, **options)


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        make_mixed(cls.folder / "mixed")
        make_tiled(cls.folder / "tiled")

    def copy(self, kind):
        return shutil.copytree(self.folder / kind, Path(tempfile.mkdtemp(dir=self.folder)) / "a set.ms")

    def succeed(self, *arguments):
        result = probe(*arguments)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return io.BytesIO(result.stdout)

    def refuse(self, pattern, *arguments, **options):
        result = probe(*arguments, **options)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stderr.decode(), rf"\A.*{pattern}.*\n\Z")
        self.assertNotIn(b"/proc/", result.stderr)

    def hold_lock(self, path):
        code = "import sys; from casacore.tables import table\n"
        code += "t = table(sys.argv[1], readonly=False, lockoptions='permanent', ack=False)\n"
        code += "print(flush=True); sys.stdin.read()"
        holder = subprocess.Popen([sys.executable, "-c", code, path], stdin=-1, stdout=-1)
        self.addCleanup(holder.communicate)
        holder.stdout.readline()


class Reading(Case):
    def check(self, path, column="DATA", asked="", skip=0):
        before = contents(path)
        found = self.succeed("read", path, asked, skip)
        self.assertEqual(contents(path), before)
        found.readline()
        with opened(path) as table:
            for number in np.unique(table.getcol("DATA_DESC_ID")):
                with table.query(f"DATA_DESC_ID == {number}") as rows:
                    self.check_window(json.loads(found.readline()), table, number)
                    for expected in self.expected(rows, column, slice(skip, -skip or None)):
                        got = np.frombuffer(found.read(expected.nbytes), expected.dtype)
                        np.testing.assert_array_equal(got, expected.ravel())
        self.assertEqual(found.read(), b"")

    def check_window(self, window, table, number):
        def cell(name, column, row):
            return opened(table.getkeyword(name)).getcell(column, int(row))

        self.assertEqual(window["number"], cell("DATA_DESCRIPTION", "SPECTRAL_WINDOW_ID", number))
        types = cell("POLARIZATION", "CORR_TYPE", cell("DATA_DESCRIPTION", "POLARIZATION_ID", number))
        self.assertEqual(window["codes"], [CODES[kind] for kind in types])
        self.assertEqual(window["frequency"], cell("SPECTRAL_WINDOW", "CHAN_FREQ", window["number"])[0])
        self.assertEqual(window["width"], abs(cell("SPECTRAL_WINDOW", "CHAN_WIDTH", window["number"])[0]))

    @staticmethod
    def expected(rows, column, channels):
        flags = rows.getcol("FLAG") | rows.getcol("FLAG_ROW")[:, None, None]
        weights = np.broadcast_to(rows.getcol("WEIGHT")[:, None], flags.shape).copy()
        for row in range(rows.nrows()):
            if "WEIGHT_SPECTRUM" in rows.colnames() and rows.iscelldefined("WEIGHT_SPECTRUM", row):
                weights[row] = rows.getcell("WEIGHT_SPECTRUM", row)
        weights[flags] = 0
        stations = np.c_[rows.getcol("ANTENNA1"), rows.getcol("ANTENNA2")]
        spectra = rows.getcol(column)[:, channels], weights[:, channels]
        return rows.getcol("UVW"), rows.getcol("TIME"), stations, rows.getcol("FIELD_ID"), *spectra

    def test_windows_and_channels(self):
        for kind in ("mixed", "tiled"):
            for skip in (0, 2):
                self.check(self.folder / kind, skip=skip)

    @unittest.skipUnless(REAL.exists(), "the real sets are not here")
    def test_real_sets(self):
        for name in ("vla_j1008", "lofar_3c48", "lwa"):
            with tarfile.open(REAL / f"{name}.ms.tar.gz") as archive:
                archive.extractall(self.folder / name)
            self.check(next((self.folder / name).glob("*/table.dat")).parent, skip=1)

    def test_columns(self):
        path = self.copy("tiled")
        with opened(path, True) as table:
            table.removecols("WEIGHT_SPECTRUM")
            table.addcols(tables.makearrcoldesc("CORRECTED_DATA", 0j, shape=[6, 4], valuetype="complex"))
            table.putcol("CORRECTED_DATA", table.getcol("DATA") * 2)
        self.check(path, "CORRECTED_DATA")
        self.check(path, "DATA", "DATA")
        self.refuse("no column MODEL_DATA.*: DATA, CORRECTED_DATA", "read", path, "MODEL_DATA", 0)

    def test_selection_of_another_set(self):
        path = self.copy("mixed")
        with opened(path) as table:
            table.query("FIELD_ID == 1", name=str(path.with_name("part.ms"))).close()
        self.check(path.with_name("part.ms"))
        self.refuse("refers to the rows of other sets", "write", path.with_name("part.ms"), -1, 0)

    def test_a_dollar_in_the_path_is_no_variable(self):
        path = self.copy("tiled")
        usual = self.succeed("read", path, "", 0).read()
        self.assertEqual(self.succeed("read", path.rename(path.with_name("a$PATH.ms")), "", 0).read(), usual)

    def test_read_only_and_locked(self):
        path = self.copy("tiled")
        expected = self.succeed("read", path, "", 0).read()
        self.hold_lock(path)
        self.assertEqual(self.succeed("read", path, "", 0).read(), expected)
        self.refuse("another program has locked", "write", path, -1, 0)
        path = self.copy("tiled")
        for file in contents(path):
            (path / file).chmod(0o444)
        self.refuse("read-only", "write", path, -1, 0)
        self.check(path)

    def test_frames(self):
        path = self.copy("mixed")
        variable = {"type": "direction", "VarRefCol": "SOURCE_ID"}
        listed = variable | {"TabRefTypes": ["GALACTIC", "ICRS"], "TabRefCodes": np.array([21, 4], "u4")}
        for measure, frames in (
            ({"type": "direction", "Ref": "J2000"}, [[2000, 1, ""]] * 2),
            ({"type": "direction", "Ref": "AZELGEO"}, [[2000, 0, ""]] * 2),
            (variable, [[0, 1, ""], [1950, 1, ""]]),
            (listed, [[0, 1, "GALACTIC"], [0, 1, ""]]),
        ):
            with opened(path / "FIELD", True) as table:
                table.putcol("SOURCE_ID", [21, 4])
                table.putcolkeyword("PHASE_DIR", "MEASINFO", measure)
            found = json.loads(self.succeed("read", path, "", 0).readline())
            self.assertEqual(found, [["A", 1, 0.5, *frames[0]], ["B", 2 * np.pi - 1, -0.5, *frames[1]]])

    def test_damage_is_named(self):
        def halve(file):
            os.truncate(file, file.stat().st_size // 2)

        def rename_manager(file):
            file.write_bytes(file.read_bytes().replace(b"TiledShapeStMan", b"AbsentFromStMan"))

        for name, harm, pattern in (
            ("table.dat", halve, "damaged"),
            ("table.dat", rename_manager, "storage manager that this casacore lacks.*(?i:AbsentFrom)"),
            ("table.f*_TSM*", halve, "is truncated"),
            ("FIELD/table.f0", halve, "is truncated"),
            ("table.f0", Path.unlink, "a set.ms/table.f0"),
            ("SPECTRAL_WINDOW", shutil.rmtree, "SPECTRAL_WINDOW"),
        ):
            path = self.copy("tiled")
            for file in path.glob(name):
                harm(file)
            self.refuse(pattern, "read", path, "", 0)
        self.refuse("not a Measurement Set", "read", path / "FIELD", "", 0)

    def test_contradictions_are_named(self):
        for name, column, value, pattern in (
            ("", "DATA_DESC_ID", 3, "row 0 has data description 3"),
            ("POLARIZATION", "CORR_TYPE", np.array([9, 12]), "6 channels of 4 correlations.* 6 of 2"),
            ("POLARIZATION", "CORR_TYPE", np.array([13, 14, 15, 16]), "CORR_TYPE 13"),
            ("SPECTRAL_WINDOW", "CHAN_FREQ", np.zeros(6), "a channel at 0 Hz"),
        ):
            path = self.copy("mixed")
            with opened(path / name, True) as table:
                table.putcell(column, 0, value)
            self.refuse(pattern, "read", path, "", 0)


class Writing(Case):
    def write(self, path, field, skip):
        """Checks that the chosen samples alone have changed."""
        others = all_columns(path)
        others.pop("MODEL_DATA", None)
        with opened(path) as table:
            expected = [0 * cell for cell in map(table.col("DATA").getcell, range(table.nrows()))]
            for row in range(table.nrows()):
                if "MODEL_DATA" in table.colnames() and table.iscelldefined("MODEL_DATA", row):
                    expected[row] = table.getcell("MODEL_DATA", row)
            numbers, fields = table.getcol("DATA_DESC_ID"), table.getcol("FIELD_ID")
        self.succeed("write", path, field, skip)
        self.assertFalse((path / "MODEL_DATA.partial").exists())
        with opened(path) as table:
            for row, cell in enumerate(expected):
                if field in (-1, fields[row]):
                    pattern = sum(numbers[: row + 1] == numbers[row]) + 1j * np.arange(cell.size)
                    cell[skip : -skip or None] = pattern.reshape(cell.shape)[skip : -skip or None]
                if cell.any() or table.iscelldefined("MODEL_DATA", row):
                    np.testing.assert_array_equal(table.getcell("MODEL_DATA", row), cell)
        after = all_columns(path)
        del after["MODEL_DATA"]
        self.assertEqual(after, others)

    def test_new_column_leaves_the_others_files(self):
        for kind in ("mixed", "tiled"):
            path = self.copy(kind)
            before = contents(path, "table.f*")
            self.write(path, 0, 2)
            self.write(path, 1, 1)
            self.assertEqual(before, {name: (path / name).read_bytes() for name in before})
            with opened(path) as table:
                self.assertEqual(table.getdminfo("MODEL_DATA")["TYPE"], "TiledShapeStMan")
                self.assertTrue(all(table.iscelldefined("MODEL_DATA", row) for row in range(ROWS)))
                self.assertEqual(table.getkeyword("FIELD"), f"Table: {path}/FIELD")

    def with_empty_column(self, manager):
        path = self.copy("mixed")
        with opened(path, True) as table:
            column = tables.makearrcoldesc("MODEL_DATA", 0j, ndim=2, valuetype="complex")
            tiles = {"TYPE": manager, "NAME": "Model", "SPEC": {"DEFAULTTILESHAPE": np.array([4, 8, 8], "i")}}
            table.addcols(column, tiles if manager else {})
        return path

    def test_column_of_empty_cells(self):
        for manager in (None, "TiledShapeStMan"):
            path = self.with_empty_column(manager)
            self.write(path, 1, 2)
            self.write(path, -1, 1)

    def test_a_truncated_file_is_not_filled_up(self):
        path = self.copy("tiled")
        with opened(path, True) as table:
            table.addcols(tables.makescacoldesc("OTHER", 0.0), {"TYPE": "IncrementalStMan", "NAME": "Other"})
            file = path / f"table.f{table.getdminfo('OTHER')['SEQNR']}"
        os.truncate(file, file.stat().st_size // 2)
        before = contents(path)
        self.refuse("is truncated", "write", path, -1, 0)
        self.assertEqual(contents(path), before)

    def test_full_disk(self):
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (40000, 40000))

        path = self.copy("tiled")
        before = contents(path)
        self.refuse("cannot write MODEL_DATA", "write", path, -1, 0, preexec_fn=limit, restore_signals=False)
        self.assertEqual(contents(path), before)

    def steps(self, path):
        """Stops a writer at each system call, between which no file changes, and kills it when closed."""
        trace_me, to_next_call, ptrace = 0, 24, ctypes.CDLL(None).ptrace
        writer = subprocess.Popen(
            [PROBE, "write", path, "-1", "0"],
            preexec_fn=lambda: ptrace(trace_me, 0, None, None),
            env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"},
        )
        try:
            while os.WIFSTOPPED(os.waitpid(writer.pid, 0)[1]):
                if (path / "MODEL_DATA.partial").exists():
                    yield
                ptrace(to_next_call, writer.pid, None, None)
        finally:
            writer.kill()
            writer.wait()

    def check_intact(self, path, others):
        found = all_columns(path)
        found.pop("MODEL_DATA", None)
        self.assertEqual(found, others)

    def test_every_state_that_a_kill_could_leave(self):
        others = all_columns(self.folder / "mixed")
        fresh = self.copy("mixed")
        for path in (fresh, fresh, self.with_empty_column("TiledShapeStMan"), self.with_empty_column(None)):
            states = []
            for _ in self.steps(path):
                state = [(file.name, *file.stat()[1:7], file.stat().st_mtime_ns) for file in os.scandir(path)]
                if state not in states[-1:]:
                    states.append(state)
                    left = self.folder / "left"
                    left.mkdir(exist_ok=True)
                    for name, data in contents(path, "table.*").items():
                        (left / name).write_bytes(data)
                    self.check_intact(left, others)
            if not states:
                self.skipTest("processes cannot be traced here")
            self.assertGreater(len(states), 1)

    def test_runs_after_random_kills(self):
        generator, others = random.Random(0), all_columns(self.folder / "tiled")
        calls = sum(1 for _ in self.steps(self.copy("tiled")))
        if not calls:
            self.skipTest("processes cannot be traced here")
        for _ in range(int(os.environ.get("ANYSIZE_TEST_CASES", 2))):
            path = self.copy("tiled")
            for _ in range(2):
                steps = self.steps(path)
                # The files are renamed near the end.
                for _ in range(int(calls * generator.random() ** 0.3)):
                    next(steps, None)
                steps.close()
                self.check_intact(path, others)
            self.write(path, -1, 0)


if __name__ == "__main__":
    unittest.main()
