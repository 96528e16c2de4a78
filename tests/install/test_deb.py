"""CPack's Debian package, unpacked. portability/deb has apt install it in a bare system."""

import re
from pathlib import Path

import installed
from installed import BUILD, CACHE, VERSION, is_elf, needs_program, run


class Deb(installed.Installation):
    package: Path

    @classmethod
    def install(cls) -> Path:
        needs_program("dpkg-shlibdeps")
        needs_program("file")
        run(CACHE["CMAKE_CPACK_COMMAND"], "--config", BUILD / "CPackConfig.cmake", "-B", cls.scratch)
        (cls.package,) = cls.scratch.glob(f"anysize_{VERSION}_*.deb")
        run("dpkg-deb", "--extract", cls.package, cls.scratch / "root")
        return cls.scratch / "root/usr"

    def test_depends_on_the_owners_of_what_it_links(self) -> None:
        binaries = [path for path in self.prefix.rglob("*") if is_elf(path)]
        linked = set(re.findall(r"Shared library: \[(?!libanysize)(.*)\]", run("readelf", "-d", *binaries)))
        self.assertIn("libc.so.6", linked)
        depends = re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", self.package, "Depends"))
        owned = {Path(path).name for path in run("dpkg-query", "--listfiles", *depends).splitlines()}
        self.assertEqual(linked - owned, set())
        self.assertEqual([name for name in depends if name.endswith("-dev")], [])

    def test_leaves_rawspec_alone(self) -> None:
        self.assertEqual([path for path in self.prefix.rglob("*rawspec*") if path.suffix != ".md"], [])
