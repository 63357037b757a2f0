"""The package as users get it. Dependencies come from the test environment, so nothing is fetched."""

import re
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from devtools.harness import CHECKOUT, PATIENCE_SECONDS, Watch, launch_for_tests

pytestmark = pytest.mark.slow

PACKAGED = ("kernelfoundry_gui", "sample_profiles", "svg_templates")


def run(*command, cwd=None):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
        timeout=PATIENCE_SECONDS,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(command, *arguments):
    run(sys.executable, "-m", "pip", command, "--no-deps", "--no-index", "--no-build-isolation", *arguments)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that what git ignores is missing as it would be from a clone."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    folder = tmp_path_factory.mktemp("repository")
    for name in PACKAGED:
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for path in CHECKOUT.iterdir():
        if path.is_file() and path.name != ".git":
            shutil.copy(path, folder)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "test"]):
        run(*git, *arguments, cwd=folder)
    return folder


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in found if not path.name.startswith(".")}


def assert_draws(app):
    patience = PATIENCE_SECONDS * 1000
    with sync_playwright() as playwright, closing(launch_for_tests(playwright)) as browser:
        context = browser.new_context()
        watch, page = Watch(context), context.new_page()
        page.goto(app.url, timeout=patience)
        for side in ("custom", "reference"):
            point = page.locator(f"[data-name={side}-roofline] .scatterlayer .point").first
            expect(point).to_be_visible(timeout=patience)
            rate = page.locator(f".kf-diagram.kf-{side} svg text", has_text=re.compile(r"\d GB/s")).first
            expect(rate).to_be_visible(timeout=patience)
        # The browser logs an error for each static file that is missing.
        assert (watch.errors, watch.foreign_requests()) == ([], [])


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_installed_outside_the_checkout_it_draws_the_samples(way, repository, tmp_path, launch):
    requirement, target = f"git+{repository.as_uri()}", tmp_path / "site"
    if way == "wheel":
        pip("wheel", "--wheel-dir", tmp_path, repository)
        (requirement,) = tmp_path.glob("*.whl")
    pip("install", "--no-compile", "--target", target, requirement)

    package = target / "kernelfoundry_gui"
    bundled = {f"_bundled/{name}/{path}" for name in PACKAGED[1:] for path in files(repository / name)}
    assert files(package) == files(repository / "kernelfoundry_gui") | bundled
    assert {
        "ui/opening/drop.js",
        "readers/runs/assemble.py",
        "_bundled/svg_templates/xe2.svg",
        "py.typed",
    } <= files(package)

    environment = {"PYTHONPATH": target}
    code = "from kernelfoundry_gui.support.bundled import SAMPLES; print(SAMPLES)"
    located = launch.python("-c", code, env=environment, must_listen=False)
    assert located.stdout.strip() == str((package / "_bundled/sample_profiles").resolve())

    arguments = "-m", "kernelfoundry_gui", "summary", package / "_bundled/sample_profiles/gemm"
    summary = launch.python(*arguments, env=environment, must_listen=False)
    assert (summary.wait(), "GemmXmx" in summary.stdout) == (0, True)

    app = launch(env=environment)
    assert_draws(app)
    assert app.stop() == 0
    assert "Traceback" not in app.output
