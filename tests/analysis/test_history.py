from kernelfoundry_gui.analysis.history import lineage, parents
from kernelfoundry_gui.model.catalog import Entry


def attempt(key, parent=None):
    return Entry(key, "task", key, uuid=key, parent_uuid=parent)


def keys(attempts):
    return "".join(entry.key for entry in attempts)


def test_lineage_runs_from_the_first_ancestor_that_the_job_has():
    attempts = [attempt("a", "elsewhere"), attempt("b", "a"), attempt("c", "a"), attempt("d", "c")]
    assert {key: parent.key for key, parent in parents(attempts).items()} == {"b": "a", "c": "a", "d": "c"}
    assert keys(lineage(attempts, attempts[3])) == "acd"


def test_lineage_ends_at_a_cycle():
    attempts = [attempt("a", "b"), attempt("b", "a")]
    assert keys(lineage(attempts, attempts[1])) == "ab"
