"""Cargo and Pkg on a machine that has a C++ compiler, git and Python, and no Davit."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from machine import PLAIN, REPOSITORY, assert_digest, run
from projects import Julia, new_crate

CUDA_IN_RUST = """fn main() {
    let backends = davit::backends().unwrap();
    println!("{:?}", backends.iter().find(|backend| backend.name == "cuda").unwrap());
}"""
CUDA_IN_JULIA = 'using Davit; print(filter(backend -> backend.name == "cuda", Davit.backends()))'
KERNELS = r'kernels\W+[^"]*90'


@pytest.fixture(scope="session")
def bare(tmp_path_factory):
    """Of the development tools, only Rust's and the compiler cache are on its path."""
    tools = tmp_path_factory.mktemp("tools")
    for name in ("cargo", "rustc", "ccache"):
        (tools / name).symlink_to(Path(shutil.which(name)).resolve())
    return PLAIN | {
        "PATH": f"{tools}:/usr/bin:/bin",
        "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache") / "with space"),
        "CCACHE_DIR": run("ccache", "--get-config=cache_dir").strip(),
        "PIP_CACHE_DIR": str(tmp_path_factory.mktemp("pip")),
        "DAVIT_GPU_ARCHITECTURES": "90",
    }


def builds_in(env):
    return {path: path.stat().st_mtime for path in Path(env["XDG_CACHE_HOME"]).rglob("*.so.1")}


def cuda_in_rust(project, env):
    (project / "src" / "main.rs").write_text(CUDA_IN_RUST)
    return run("cargo", "run", cwd=project, env=env)


def test_cargo(origin, source, bare, tmp_path):
    crate = source / "bindings" / "rust" / "davit"
    dependency = ["--git", REPOSITORY] if origin == "git" else ["--path", crate]
    project = new_crate(tmp_path / "user", *dependency)
    assert_digest(run("cargo", "run", cwd=project, env=bare))
    program = shutil.copy(project / "target" / "debug" / "user", tmp_path / "copied")
    assert "davit" not in run("readelf", "--dynamic", program)
    assert_digest(run(program, env=bare))
    assert re.search(KERNELS, cuda_in_rust(project, bare))


def test_pkg(origin, source, bare, tmp_path):
    julia = Julia(tmp_path, bare)
    if origin == "git":
        julia.add(REPOSITORY)
    else:
        julia.develop(shutil.copytree(source, tmp_path / "davit") / "bindings" / "julia")
    assert_digest(julia.quick_start())
    assert re.search(KERNELS, julia.run("--eval", CUDA_IN_JULIA))


def test_one_build_serves_every_project(source, bare, tmp_path):
    script = source / "tools" / "install" / "from_source.py"
    run("python3", script, tmp_path / "first", env=bare)
    before = builds_in(bare)
    respelt = bare | {"DAVIT_GPU_ARCHITECTURES": " 9.0; sm_90\n"}
    run("python3", script, "--static", tmp_path / "second", env=respelt)
    assert len(before) == 1
    assert builds_in(bare) == before
    listing = ["nm", "--extern-only", "--defined-only", "--just-symbols"]
    names = run(*listing, tmp_path / "second" / "libdavit-static.a").split()
    assert {name for name in names if not name.startswith("davit_")} <= {"davit.o:"}


def test_a_build_without_gpu_support_says_why_and_is_tried_again(bare, tmp_path):
    fresh = bare | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    hindered = fresh | {"NVCC_CCBIN": "/bin/false"}
    why = r"nvcc \S+ does not work with the C\+\+ compiler"
    project = new_crate(tmp_path / "user", "--git", REPOSITORY)
    in_terminal = ["script", "--quiet", "--return", "--command", shlex.join(["cargo", "run"])]
    shown = run(*in_terminal, "/dev/null", cwd=project, env=hindered)
    assert re.search(f"without GPU support: {why}", shown)
    assert re.search(r"compiled \d+ of \d+ files", shown)
    assert_digest(shown)
    assert re.search(f"built without CUDA: {why}", cuda_in_rust(project, hindered))

    julia = Julia(tmp_path, hindered)
    julia.add(REPOSITORY)
    warned = "using Logging; global_logger(SimpleLogger(stdout)); using Davit"
    assert re.search(f"without GPU support: {why}", julia.run("--eval", warned))
    del julia.env["NVCC_CCBIN"]
    julia.run("--eval", 'using Pkg; Pkg.build("Davit")')
    assert julia.run("--eval", warned) == ""
    assert re.search(KERNELS, julia.run("--eval", CUDA_IN_JULIA))


def test_a_build_for_no_gpu_is_quiet(bare, tmp_path):
    env = bare | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "DAVIT_GPU_ARCHITECTURES": "none"}
    project = new_crate(tmp_path / "user", "--git", REPOSITORY)
    assert_digest(run("cargo", "run", cwd=project, env=env))
    assert "turned off" in cuda_in_rust(project, env)
    assert not list(tmp_path.rglob("warning.txt"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"DAVIT_GPU_ARCHITECTURES": "hopper"}, "DAVIT_GPU_ARCHITECTURES is 'hopper'"),
        ({"DAVIT_GPU_ARCHITECTURES": "80", "CXX": "/no/c++"}, "no C.. compiler /no/c"),
        ({"DAVIT_GPU_ARCHITECTURES": "91"}, "has 91, but nvcc knows"),
        ({"DAVIT_GPU_ARCHITECTURES": "80", "PIP_NO_INDEX": "1"}, "pip could not fetch"),
        ({"DAVIT_LIBRARY": "/no/such.so"}, "which DAVIT_LIBRARY names"),
        ({"DAVIT_LIBRARY": "/usr"}, "must name the file libdavit.so.1"),
        ({"DAVIT_LIBRARY": "/bin/sh"}, "must name the file libdavit.so.1"),
    ],
    ids=["misspelt", "no compiler", "unknown", "offline", "absent", "folder", "another file"],
)
def test_a_failure_names_its_cause(bare, settings, cause, tmp_path):
    project = new_crate(tmp_path / "user", "--git", REPOSITORY)
    with pytest.raises(AssertionError, match=cause):
        run("cargo", "check", cwd=project, env=bare | settings)
