import sample


def test_value() -> None:
    assert sample.VALUE == "own"
