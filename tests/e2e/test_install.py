"""make install, make uninstall and the packages."""

import os
import re
import shlex
import tarfile

from support.mcp import Client
from support.programs import BUILD, ROOT, SEARCH, make, run

# The library's own helper of this name must not clash with a user's.
CLASH = "int buf_puts;\n"


def files(directory):
    return {str(p.relative_to(directory)) for p in directory.rglob("*") if p.is_file()}


def succeed(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def build_example(prefix, output):
    """Compiles the example of the installed manual as that says to."""
    page = (prefix / "share/man/man3/yadeapi.3").read_text()
    source = re.search(r"EXAMPLES\n.Bd -literal\n(.*?)\.Ed", page, re.S)[1]
    source = source.replace("\\e", "\\") + CLASH
    link = prefix.with_name("link-to-prefix")  # pkgconf 1.7 cannot quote a space
    link.symlink_to(prefix)
    env = {**os.environ, "PKG_CONFIG_PATH": str(link / "lib/pkgconfig")}
    flags = succeed(run("pkg-config", "--cflags", "--libs", "yadeapi", env=env))
    flags = shlex.split(f"{flags} {os.environ.get('CFLAGS', '')} -Wall -Werror")
    succeed(run("cc", "-o", output, "-xc", "-", *flags, input=source))


def version():
    return succeed(run(SEARCH, "--version")).split()[-1]


def test_install_use_and_uninstall(tmp_path, monkeypatch):
    prefix = tmp_path / "my prefix"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/other").touch()
    succeed(make("install", PREFIX=prefix))
    assert files(prefix) >= {
        "bin/yade-api-index",
        "share/man/man1/yade-mcp.1",
        "share/man/man3/yadeapi.3",
        "share/man/man5/yade-api.db.5",
        "share/yade-mcp/corpus/categories.txt",
    }

    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(prefix / "bin/yade-api-search")
    assert succeed(run("./link", "frictmat")).startswith("FrictMat")
    with Client(["yade-mcp"], env={"PATH": str(prefix / "bin")}) as client:
        assert client.call("yade_browse_api", path="Omega")["ok"]

    build_example(prefix, prefix / "bin/other")
    hits = succeed(run(prefix / "bin/other")).split()
    assert "Law2_ScGeom_MindlinPhys_Mindlin" in hits

    succeed(make("uninstall", PREFIX=prefix))
    assert files(prefix) == {"bin/other"}


def test_what_is_the_users_own_in_the_prefix_stays(home):
    data = home / ".local/share/yade-mcp"
    for _ in range(2):
        assert "Keeping" not in succeed(make("-s", "install", PREFIX="~/.local"))
    (data / "api.db").write_text("mine")
    (data / "work").mkdir()
    (data / "work/result.txt").touch()
    for target in "install", "uninstall":
        assert "Keeping" in succeed(make("-s", target, PREFIX="~/.local"))
    assert files(data) == {"api.db", "work/result.txt"}
    assert (data / "api.db").read_text() == "mine"


def test_destdir_and_a_tilde_in_the_prefix(tmp_path, home):
    stage, prefix = tmp_path / "stage", home / "prefix"
    succeed(make("install", DESTDIR=stage, PREFIX="~/prefix"))
    assert not prefix.exists()
    assert "FrictMat" in succeed(
        run(f"{stage}{prefix}/bin/yade-api-search", "frictmat")
    )
    succeed(make("uninstall", DESTDIR=stage, PREFIX=prefix))
    assert files(stage) == set()


def test_the_tarball_runs_where_it_is_put(tmp_path, monkeypatch):
    succeed(make("dist"))
    name = f"yade-mcp-{version()}-{os.uname().machine}"
    with tarfile.open(BUILD / f"{name}.tar.gz") as archive:
        assert {path.split("/")[0] for path in archive.getnames()} == {name}
    succeed(run("tar", "-xf", BUILD / f"{name}.tar.gz", "-C", tmp_path))
    tree = (tmp_path / name).rename(tmp_path / "moved here")
    assert files(tree) >= {
        "share/bash-completion/completions/yade-mcp",
        "share/bash-completion/completions/mathematica-mcp",
        "share/doc/yade-mcp/CHANGELOG.md",
        "share/doc/yade-mcp/GPL-2",
        "share/doc/yade-mcp/copyright",
        "share/doc/yade-mcp/copyright.lapack",
        "share/man/man1/yade-mcp.1",
        "share/man/man3/FrictMat.3yade",
    }

    monkeypatch.chdir("/")
    search = tree / "bin/yade-api-search"
    assert succeed(run(search, "frictmat", env={})).startswith("FrictMat")
    build_example(tree, tmp_path / "example")
    # It was the tarball's index that answered, not the checkout's.
    index = tree / "share/yade-mcp/api.db"
    index.write_text("not an index")
    assert str(index) in run(search, "frictmat").stderr


def test_the_debian_files_agree_with_the_source():
    changelog = (ROOT / "debian/changelog").read_text()
    assert changelog.startswith(f"yade-mcp ({version()})")
    script = ". scripts/packages.sh; echo $BUILD_PACKAGES $YADE_PACKAGES"
    needed = set(succeed(run("sh", "-c", script, cwd=ROOT)).split())
    essential = {"gcc", "make", "libc6-dev", "binutils"}
    control = (ROOT / "debian/control").read_text()
    assert needed - essential <= set(re.findall(r"^ (\S+),$", control, re.M))
