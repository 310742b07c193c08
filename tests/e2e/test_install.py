"""make install and make uninstall."""

import os
import shlex

from support.mcp import Client
from support.programs import make, run

PROGRAM = r"""
#include <stdio.h>
#include <yadeapi.h>

/* The library's own helper of this name must not clash with it. */
int buf_puts;

int
main(void)
{
	struct yadeapi_query query = { .text = "frictmat" };
	struct yadeapi_error error;
	struct yadeapi_hits *hits;
	struct yadeapi *api;

	if (yadeapi_open(NULL, &api, &error) != 0)
		return 1;
	if (yadeapi_search(api, &query, &hits, &error) != 0)
		return 1;
	puts(hits->list.entries[0]->id);
	yadeapi_hits_free(hits);
	yadeapi_close(api);
	return 0;
}
"""


def files(directory):
    return {str(p.relative_to(directory)) for p in directory.rglob("*") if p.is_file()}


def succeed(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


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

    flags = shlex.split(os.environ.get("CFLAGS", ""))
    flags += [f"-I{prefix}/include", f"-L{prefix}/lib", "-o", prefix / "bin/other"]
    libraries = ["-lyadeapi", "-lsqlite3", "-lstemmer", "-lm"]
    succeed(run("cc", *flags, "-xc", "-", *libraries, input=PROGRAM))
    assert succeed(run(prefix / "bin/other")) == "FrictMat\n"

    succeed(make("uninstall", PREFIX=prefix))
    assert files(prefix) == {"bin/other"}


def test_destdir(tmp_path):
    stage, prefix = tmp_path / "stage", tmp_path / "prefix"
    succeed(make("install", DESTDIR=stage, PREFIX=prefix))
    assert not prefix.exists()
    assert "FrictMat" in succeed(
        run(f"{stage}{prefix}/bin/yade-api-search", "frictmat")
    )
    succeed(make("uninstall", DESTDIR=stage, PREFIX=prefix))
    assert files(stage) == set()
