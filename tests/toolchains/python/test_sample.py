import six


def test_text():
    assert six.ensure_str(b"a") == "a"
