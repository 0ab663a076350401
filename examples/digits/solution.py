"""Recognises the handwritten digits that come with scikit-learn."""

# EVOLVE-BLOCK-START
from sklearn.tree import DecisionTreeClassifier


def build():
    return DecisionTreeClassifier(max_depth=3, random_state=0)


# EVOLVE-BLOCK-END
