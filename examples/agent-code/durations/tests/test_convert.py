from convert import to_seconds


def test_known_units_keep_their_meaning():
    assert to_seconds("2 minutes and 5 seconds") == 125


def test_a_text_with_no_duration_is_zero():
    assert to_seconds("soon") == 0
