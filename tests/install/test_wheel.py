"""The wheel of `make python`, in an environment of its own. The Python that runs this lends pip and NumPy."""

import sys
import sysconfig
import venv
from pathlib import Path

import installed
from installed import BUILD, VERSION, attempt, run


class Wheel(installed.Installation):
    packages: Path

    @classmethod
    def install(cls) -> Path:
        prefix = cls.scratch / "venv"
        venv.create(prefix, symlinks=True)
        (wheel,) = BUILD.glob(f"wheel/anysize-{VERSION}-*.whl")
        pip = [sys.executable, "-m", "pip", "--python", f"{prefix}/bin/python"]
        run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel)
        (cls.packages,) = prefix.glob("lib/*/site-packages")
        (cls.packages / "lent.pth").write_text(sysconfig.get_path("platlib"))
        return prefix

    def python(self, source: str, **variables: str) -> str:
        return run(self.prefix / "bin/python", "-c", source, **variables)

    def test_the_package_transforms(self) -> None:
        source = "import anysize; print(anysize.__path__[0], round(anysize.fft.rfft([1.0] * 5242)[0].real))"
        self.assertEqual(self.python(source), f"{self.packages / 'anysize'} 5242\n")

    def test_the_command_does_not_wait_for_numpy(self) -> None:
        imports = attempt(self.command, "--version", PYTHONPROFILEIMPORTTIME="1").stderr
        self.assertIn("_anysize_launch", imports)
        self.assertNotIn("numpy", imports)

    def test_a_link_called_rawspec_is_rawspec(self) -> None:
        (self.scratch / "rawspec").symlink_to(self.command)
        self.assertRegex(run(self.scratch / "rawspec", "-v"), "^rawspec 3")

    def test_nvidias_wheels_are_found(self) -> None:
        """With stand-ins, in another folder than ours. portability/extras has the real ones."""
        stand_ins = BUILD / "simgpu"
        if not stand_ins.exists():
            self.skipTest("this build has no simulated GPU")
        site = self.scratch / "other-site"
        nvrtc, cufft = site / "nvidia/cuda_nvrtc/lib/libnvrtc.so.13", site / "nvidia/cufft/lib/libcufft.so.12"
        for library in (nvrtc, cufft):
            library.parent.mkdir(parents=True)
            library.write_bytes((stand_ins / library.name).read_bytes())
        variables = {"PYTHONPATH": str(site), "LD_LIBRARY_PATH": str(stand_ins)}
        variables["ANYSIZE_CACHE_DIR"] = str(self.scratch / "kernels")

        self.assertIn(str(nvrtc), run(self.command, "devices", **variables))
        source = """if True:
            import anysize
            with anysize.fft.options(engine="cufft"):
                anysize.fft.fft([1j] * 64)
            print(open("/proc/self/maps").read())"""
        mapped = self.python(source, **variables)
        self.assertIn(str(nvrtc), mapped)
        self.assertIn(str(cufft), mapped)
