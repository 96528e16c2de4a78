"""The tree of `cmake --install`, after it has been moved."""

import re
import shutil
from pathlib import Path

import installed
from installed import BUILD, CACHE, HERE, ROOT, VERSION, attempt, needs_program, run

CMAKE = CACHE["CMAKE_COMMAND"]
CC = CACHE["CMAKE_C_COMPILER"]
LIBRARIES = ["core", "fft", "image", "maxwell", "soup", "spec", "synthesis"]


class Tree(installed.Installation):
    @classmethod
    def install(cls) -> Path:
        run(CMAKE, "--install", BUILD, "--prefix", cls.scratch / "first")
        return (cls.scratch / "first").rename(cls.scratch / "moved")

    @property
    def libraries(self) -> Path:
        return self.prefix / CACHE["CMAKE_INSTALL_LIBDIR"]

    def test_libraries_have_versions(self) -> None:
        for name in LIBRARIES:
            shared = self.libraries / f"libanysize-{name}.so"
            self.assertEqual(shared.resolve().name, f"{shared.name}.{VERSION}")
            self.assertIn(f"soname: [{shared.resolve().stem}]", run("readelf", "-d", shared))

    def test_only_our_names_are_exported(self) -> None:
        for pattern, option in [("*.so", "--dynamic"), ("*.a", "--extern-only")]:
            files = list(self.libraries.glob(pattern))
            self.assertGreaterEqual(len(files), len(LIBRARIES))
            names = re.findall(r"^\w+ \w (\S+)$", run("nm", option, "--defined-only", *files), re.M)
            self.assertIn("asz_version", names)
            self.assertEqual([name for name in names if not name.startswith("asz_")], [])

    def test_each_header_compiles_alone(self) -> None:
        headers = [self.prefix / path.relative_to(ROOT) for path in ROOT.glob("include/anysize/*.h")]
        run(CC, "-fsyntax-only", "-Wall", "-Werror", f"-I{self.prefix}/include", "-xc", *headers)

    def assert_works(self, program: Path, is_shared: bool) -> None:
        self.assertEqual(run(program), f"{VERSION} 5242\n")
        self.assertEqual("libanysize" in run("readelf", "-d", program), is_shared)
        with self.subTest("plug-in"):
            self.assert_finds_casacore(program)

    def test_find_package(self) -> None:
        folder = self.scratch / "outside"
        run(CMAKE, "-S", HERE / "outside", "-B", folder, f"-DCMAKE_PREFIX_PATH={self.prefix}", CC=CC)
        run(CMAKE, "--build", folder)
        self.assert_works(folder / "shared", is_shared=True)
        self.assert_works(folder / "static", is_shared=False)

    def test_pkg_config(self) -> None:
        needs_program("pkg-config")
        search = {"PKG_CONFIG_PATH": f"{self.libraries}/pkgconfig"}
        self.assertEqual(run("pkg-config", "--modversion", "anysize-fft", **search), f"{VERSION}\n")
        (line,) = re.findall(r"^    cc (program.c .*)", (ROOT / "docs/install.md").read_text(), re.M)
        shared = line.replace("anysize-fft", "anysize")
        static = shared.replace(
            "--libs anysize", r"--libs --static anysize | sed -E 's/-l(anysize-\w+)/-l:lib\1.a/g'"
        )
        shutil.copy(HERE / "outside/main.c", self.scratch / "program.c")
        for words in (shared, static):
            run("sh", "-c", f'cd "$0" && {CC} {words}', self.scratch, **search)
            self.assert_works(self.scratch / "a.out", is_shared=words == shared)

    def described_options(self, *words: str) -> list[str]:
        found = re.findall(r"^ +(?:-\w, )?(--?[\w-]+) .*\w", self.help_of(*words), re.M)
        self.assertIn("-help", [option[-5:] for option in found])
        return found

    def help_of(self, *words: str) -> str:
        """Without the options that are only named."""
        return "\n\n".join(run(self.command, *words, "--help").split("\n\n")[:2])

    def forms(self) -> list[list[str]]:
        return [["spec", "--simulate"], *([name] for name in self.subcommands())]

    def test_pages_say_what_the_help_does(self) -> None:
        needs_program("groff")
        for words in self.forms():
            source = self.prefix / f"share/man/man1/anysize-{words[0]}.1"
            done = attempt("groff", "-man", "-ww", "-Tascii", "-P-cbou", source)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            page = "".join(done.stdout.split())
            for line in self.help_of(*words).removeprefix("Usage:").splitlines():
                if not line.startswith("Options, "):
                    self.assertIn("".join(line.removeprefix("  -help").split()), page)
            self.assertTrue(
                (self.prefix / "share/doc/anysize" / re.findall(r"docs/.*?\.md", page)[0]).exists()
            )

    def complete(self, *words: str) -> list[str]:
        script = """source "$0"; COMP_WORDS=(anysize "$@"); COMP_CWORD=$#
            _anysize anysize "${COMP_WORDS[-1]}"; echo "${COMPREPLY[*]}" """
        completion = self.prefix / "share/bash-completion/completions/anysize"
        return run("bash", "-c", script, completion, *words).split()

    def test_completion_offers_what_the_help_does(self) -> None:
        needs_program("bash")
        self.assertEqual(self.complete("s"), ["spec", "soup"])
        self.assertEqual(self.complete("spec", "-f", "16", "--ta"), ["--taps"])
        self.assertEqual(self.complete("spec", ""), [])
        for words in self.forms():
            self.assertEqual(self.complete(*words, "-"), self.described_options(*words))

    def test_a_manual_without_a_folder_is_refused(self) -> None:
        self.assertEqual(attempt(self.command, "--manual").returncode, 2)
        done = attempt(self.command, "--manual", self.scratch / "absent")
        self.assertEqual(done.returncode, 1)
        self.assertIn("absent/anysize.1", done.stderr)
