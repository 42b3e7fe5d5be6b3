from tests.troubled_weeks import TROUBLES, faults_in


def test_after_any_trouble_a_healthy_run_gives_the_same_verdicts_and_dates(web, pulse, tmp_path):
    faults, met = faults_in(web, tmp_path, pulse.skip, seed=1, weeks=17, most_in_a_row=4)
    assert (faults, met) == ([], set(TROUBLES))
