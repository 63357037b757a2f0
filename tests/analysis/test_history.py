from kernelfoundry_gui.analysis.history import best_so_far, lineage, parents
from kernelfoundry_gui.model.catalog import Entry


def attempt(key, parent=None, status="correct"):
    return Entry(key, "task", key, uuid=key, parent_uuid=parent, status=status)


def keys(attempts):
    return "".join(entry.key for entry in attempts)


def test_only_a_correct_improvement_sets_a_record():
    attempts = [attempt("a"), attempt("b"), attempt("c", status="compiled"), *map(attempt, "defg")]
    speedups = {"a": 0.8, "b": 0.7, "c": 10, "d": None, "e": 3, "f": 3, "g": float("nan")}
    assert keys(best_so_far(attempts, speedups)) == "ae"


def test_lineage_runs_from_the_first_ancestor_that_the_job_has():
    attempts = [attempt("a", "elsewhere"), attempt("b", "a"), attempt("c", "a"), attempt("d", "c")]
    assert {key: parent.key for key, parent in parents(attempts).items()} == {"b": "a", "c": "a", "d": "c"}
    assert keys(lineage(attempts, attempts[3])) == "acd"


def test_lineage_ends_at_a_cycle():
    attempts = [attempt("a", "b"), attempt("b", "a")]
    assert keys(lineage(attempts, attempts[1])) == "ab"
