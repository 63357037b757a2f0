import pytest


@pytest.mark.parametrize("order", ["task", "newest", "speedup"])
def test_a_rows_position_is_its_index_in_the_list(database, open_catalog, order):
    for row_id in range(1, 14):
        database.add(
            row_id,
            task_name=("blur", "Gemm", "gemm", None)[row_id % 4],
            job_id=None if row_id == 5 else 20 - row_id % 3,
            trial=row_id * 7 % 5,
            status="compiled" if row_id % 5 == 0 else "correct",
            improve_over_native=row_id * 5 % 7 or None,
        )
    catalog, keys = open_catalog(database.source), [*map(str, range(15)), "x", "9" * 19]
    for search in ("", "gemm correct", "19"):
        listed = [entry.key for entry in catalog.entries(search, order)]
        assert len(listed) > 2
        expected = [listed.index(key) if key in listed else None for key in keys]
        assert [catalog.position(key, search, order) for key in keys] == expected
