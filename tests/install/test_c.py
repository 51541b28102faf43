"""The C library, found by pkg-config, by CMake, by its soname, and as a Meson subproject."""

import hashlib
import json
import os
import shlex
import shutil

import pytest
from machine import PLAIN, REPOSITORY, ROOT, TARBALL, assert_digest, run

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(Davit {version} REQUIRED)
add_executable(quick-start quick_start.c)
target_link_libraries(quick-start Davit::davit)
"""
MESON_PROJECT = """
project('user', 'c', default_options: ['buildtype=release'])
executable('quick-start', 'quick_start.c', dependencies: dependency('davit'))
"""


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "examples" / "c" / "quick_start.c", tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def private_prefix(build, system, tmp_path_factory):
    """Asks for `system` first, since this points the one build somewhere else."""
    prefix = tmp_path_factory.mktemp("prefix") / "with space"
    run("meson", "configure", build, f"--prefix={prefix}", "--libdir=lib", env=os.environ)
    run("meson", "install", "-C", build, env=os.environ)
    return prefix


def with_pkg_config(runner, project, env):
    flags = runner(PLAIN["PKG_CONFIG"], "--cflags", "--libs", "davit", env=env)
    runner("cc", "quick_start.c", *shlex.split(flags), cwd=project)
    return runner(project / "a.out")


def with_cmake(runner, project, *options, version="1.0"):
    (project / "CMakeLists.txt").write_text(CMAKE_PROJECT.format(version=version))
    runner("cmake", "-B", "build", *options, cwd=project)
    runner("cmake", "--build", "build", cwd=project)
    return runner(project / "build" / "quick-start")


def test_pkg_config(system, project):
    assert_digest(with_pkg_config(system.run, project, PLAIN))
    assert "[libdavit.so.1]" in run("readelf", "-d", project / "a.out")


def test_a_bare_link(system, project):
    system.run("cc", "quick_start.c", "-ldavit", cwd=project)
    assert_digest(system.run(project / "a.out"))


def test_cmake(system, project):
    assert_digest(with_cmake(system.run, project))


def test_cmake_refuses_a_library_that_is_too_old(system, project):
    with pytest.raises(AssertionError, match="requested version"):
        with_cmake(system.run, project, version="99")


def test_the_installed_library_has_its_kernels(system):
    backends = json.loads(system.run("davit-info", "--json"))["backends"]
    assert "90" in next(backend for backend in backends if backend["name"] == "cuda")["kernels"]


def test_pkg_config_in_a_private_prefix(private_prefix, project):
    env = PLAIN | {"PKG_CONFIG_PATH": str(private_prefix / "lib" / "pkgconfig")}
    assert_digest(with_pkg_config(run, project, env))


def test_cmake_in_a_private_prefix(private_prefix, project):
    assert_digest(with_cmake(run, project, f"-DCMAKE_PREFIX_PATH={private_prefix}"))


def test_the_notice_is_installed(private_prefix):
    assert "Frances Y. Kuo" in (private_prefix / "share/doc/davit/NOTICE.txt").read_text()


def test_a_meson_subproject(origin, project):
    wrap = f"[wrap-git]\nurl = {REPOSITORY}\nrevision = HEAD\ndirectory = davit\n"
    if origin == "package":
        wrap = f"""[wrap-file]
directory = {TARBALL.name.removesuffix(".tar.xz")}
source_url = {TARBALL.as_uri()}
source_filename = {TARBALL.name}
source_hash = {hashlib.sha256(TARBALL.read_bytes()).hexdigest()}
"""
    (project / "subprojects").mkdir()
    (project / "subprojects" / "davit.wrap").write_text(
        f"{wrap}\n[provide]\ndependency_names = davit\n"
    )
    (project / "meson.build").write_text(MESON_PROJECT)
    run("meson", "setup", "build", "-Ddavit:gpu_architectures=90", cwd=project, env=os.environ)
    run("meson", "compile", "-C", "build", "./quick-start", cwd=project, env=os.environ)
    assert_digest(run(project / "build" / "quick-start"))
