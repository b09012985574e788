"""The reference answer to every exercise. Spoilers! Each takes another route than the notebook's solution."""

from helpers.exercises.references import classification, estimation, information, populations, theory

__all__ = ["classification", "estimation", "information", "populations", "theory"]
