"""Packs 26 circles into the unit square. The score is the sum of their radii."""


# EVOLVE-BLOCK-START
def pack():
    return [((column + 0.5) / 6, (row + 0.5) / 5, 0.08) for row in range(5) for column in range(6)][:26]


# EVOLVE-BLOCK-END


if __name__ == "__main__":
    import json

    print(json.dumps([[float(number) for number in circle] for circle in pack()]))
