"""The window on a job of several ranks."""

from tests.cli.test_jobs import EVEN, SLOW_2, job


def test_the_job_leads_and_its_straggler_is_shown_first(simulate, tmp_path):
    window = simulate(job(tmp_path / "new", SLOW_2), "--reference", job(tmp_path / "old", EVEN)).open()
    assert (
        window.text(".kf-job").strip()
        == "The job of 4 ranks has the same result as the straggler, rank 2, below."
    )
    assert window.text(".kf-verdict") == "1.25× slower"
    assert "waits 30.0 µs longer for rank 2" in window.choose("Process", "rank 0").text(".kf-headline")
    assert "wait 30.0 µs for rank 2" in window.text(".kf-job")


def test_a_swap_gives_the_straggler_to_the_reference(simulate, tmp_path):
    app = simulate(job(tmp_path / "new", SLOW_2), "--reference", job(tmp_path / "old", EVEN))
    window = app.open("?swapped=true")
    assert window.text(".kf-verdict") == "1.25× faster"
    assert "In the reference, the other ranks wait 30.0 µs for rank 2" in window.text(".kf-job")
