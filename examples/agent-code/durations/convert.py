import re

from units import SECONDS_IN


def to_seconds(text):
    return sum(int(count) * SECONDS_IN.get(unit, 0) for count, unit in re.findall(r"(\d+) (\w+)", text))


if __name__ == "__main__":
    print(to_seconds(input()))
