from random import Random

from regen_core.text.edits import edit_distance


def by_table(before, after):
    row = list(range(len(after) + 1))
    for at, one in enumerate(before, 1):
        above, row = row, [at]
        for column, other in enumerate(after):
            row.append(min(above[column] + (one != other), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


def test_the_distance_is_that_of_the_full_table():
    assert edit_distance("kitten", "sitting") == 3
    random = Random(1)
    for _ in range(300):
        before, after = (random.choices("abc", k=random.choice([0, 1, 5, 9, 70])) for _ in range(2))
        assert edit_distance(before, after) == by_table(before, after)
