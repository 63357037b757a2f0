import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kernelfoundry_gui.support.arrays import NONE, median_by


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([1.0, 2.0, 3.0, np.nan]), st.booleans())))
def test_the_median_is_the_middle_of_a_stable_sort_of_the_preferred(members):
    expected = []
    for group in range(5):
        own = [at for at, member in enumerate(members) if member[0] == group]
        own = [at for at in own if members[at][2]] or own
        own.sort(key=lambda at: np.nan_to_num(members[at][1], nan=np.inf))
        expected.append(own[len(own) // 2] if own else NONE)
    groups, values, preferred = np.array(members).reshape(-1, 3).T
    assert median_by(groups.astype(int), 5, values, preferred.astype(bool)).tolist() == expected
