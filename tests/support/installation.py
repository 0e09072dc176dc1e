"""Installs the build and compiles programs against it, as a user of the library would."""
import os
import re
import shlex
import subprocess

from support.program import BUILD, FIXTURES, ROOT, SANITIZE


def command(*args, exit=0, env=None, **options):
    done = subprocess.run(list(map(str, args)), capture_output=True, text=True, timeout=500,
                          env={**os.environ, **(env or {})}, **options)
    assert done.returncode == exit, done.stdout + done.stderr
    return done


def assert_makes_the_reference_report(program, **options):
    engine = FIXTURES / "engine"
    done = command(program, "--workflow", engine / "reference.yaml", engine / "reference.csv",
                   cwd="/", **options)
    assert done.stdout == (engine / "reference.txt").read_text()


def manual_blocks(page, language):
    text = (ROOT / f"docs/{page}.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


class Installation:
    def __init__(self, folder):
        self.folder, self.prefix = folder, folder / "prefix"
        command("cmake", "--install", BUILD, "--prefix", self.prefix)
        self.program = self.prefix / "bin/gpureport"
        self.library = next(self.prefix.rglob("libgpureport.so.1"))
        self.flags = shlex.split(command(
            "pkg-config", "--cflags", "--libs", "gpureport",
            env={"PKG_CONFIG_PATH": str(self.library.parent / "pkgconfig")}).stdout)

    def compile(self, source, name, *options):
        sanitize = [f"-fsanitize={SANITIZE}"] if SANITIZE else []
        command("cc", "-std=c11", "-Wall", "-Wextra", "-Werror", *sanitize, *options, source,
                *self.flags, f"-Wl,-rpath,{self.library.parent}", "-o", self.folder / name)
        return self.folder / name

    def plugin(self, source, name, *options):
        return self.compile(source, name, "-shared", "-fPIC", *options)

    def on_path(self):
        return {"PATH": f"{self.program.parent}:{os.environ['PATH']}"}

    def old_library(self):
        """A stand-in that has only a version."""
        path = self.folder / "libgpureport-old.so"
        command("cc", "-shared", "-fPIC", "-x", "c", "-", "-o", path,
                input='const char *gpureport_version(void) { return "1.0.0"; }')
        return path
