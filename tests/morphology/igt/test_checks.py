from kbnlp.morphology import check_igt, read_igt


def test_check_says_where_each_problem_is(save):
    good = "\\t evler geldi\n\\m ev-ler gel-di\n\\g house-PL come-PST\n\\p n v\n\n"
    bad = "\\ref 9\n\\t atlar evde eve geldi\n\\m at-ler ev-de ev-e gel-di\n"
    bad += "\\g horse-Pl house house-*** come-PST\n\\p n n n ***\n"
    problems = check_igt(
        read_igt(save("story.txt", f"\\id Story\n\n{good * 2}{bad}".replace("\\t evler", "\\ref 1\n\\t evler")))
    )
    assert set(zip(problems["text"], problems["sentence"], strict=True)) == {("Story", "9")}
    assert problems[["place", "problem", "left out"]].to_numpy().tolist() == [
        [1, "inconsistency", False],
        [2, "count mismatch", True],
        [3, "missing gloss", True],
        [4, "missing tag", False],
    ]
