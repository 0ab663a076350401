import csv
import re

import pytest

SHAPES = {"date": r"\d{4}-\d\d-\d\d", "quantity": r"\d+", "price": r"\d+\.\d\d"}


@pytest.mark.parametrize("name", SHAPES)
def test_column(name):
    with open("tidy.csv") as sheet:
        values = [row.get(name, "") for row in csv.DictReader(sheet)]
    assert values and all(re.fullmatch(SHAPES[name], value) for value in values)
