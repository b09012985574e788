"""References for notebook 13."""

from typing import Any

import numpy as np
from scipy import special

from helpers.exercises._kinds import Each, Symbols, choice, derivation, exercise, formula
from helpers.inputs import Array


@Symbols
def one_document(rng: np.random.Generator) -> dict[str, Any]:
    m = int(rng.integers(2, 5))
    words = {"x": Each(rng.integers(1, 5, m), "l"), "p": Each(rng.dirichlet(np.full(m, 4)), "l")}
    return words | {"pi_k": rng.uniform(0.1, 0.8), "c": rng.integers(2, 30), "x_il": "x", "p_kl": "p"}


@Symbols
def one_class(rng: np.random.Generator) -> dict[str, Any]:
    m = int(rng.integers(3, 7))
    sizes = {"n_k": rng.integers(2, 9), "n": rng.integers(12, 30), "K": rng.integers(2, 5), "m": m}
    return sizes | {"N": Each(rng.integers(1, 40, m), "l"), "N_kl": "N", "lambda": "sum(N)"}


def _model(rng: np.random.Generator) -> tuple[Array, Array]:
    K, m = rng.integers(2, 5, 2)
    return rng.dirichlet(np.full(K, 3)), rng.dirichlet(np.full(m, 3), K)


def _corpus(rng: np.random.Generator) -> tuple[Array, ...]:
    pi, p = _model(rng)
    return pi, p, rng.integers(1, 9, len(pi)), rng.integers(0, 20, p.shape)


def _new_documents(rng: np.random.Generator) -> tuple[Array, ...]:
    pi, p = _model(rng)
    return rng.integers(0, 5, (rng.integers(1, 6), p.shape[1])), pi, p


SHARES, WORDS = [0.25, 0.75], [[0.6, 0.3, 0.1], [0.2, 0.3, 0.5]]


@exercise(
    ([[2, 1, 0]], SHARES, WORDS),
    ([[0, 1, 1], [3, 0, 1], [0, 0, 0]], SHARES, WORDS),
    random=_new_documents,
    extreme=[([[1000, 900, 682], [2, 1, 0]], SHARES, WORDS)],
    hint="A long document's probability rounds to 0. Use logarithms, and subtract each row's largest before exp.",
    mistakes={
        "The class probabilities pi are missing.": lambda counts, pi, p: document_posterior(
            counts, np.ones(len(pi)), p
        ),
        "The scores are logarithms, so add log(pi), not pi.": lambda counts, pi, p: document_posterior(
            counts, np.exp(pi), p
        ),
        "Take the logarithm of p before you weight it by the counts.": lambda counts, pi, p: (
            document_posterior(counts, pi, np.exp(p))
        ),
        "Each document's row must total 1, so sum with axis=1 and keepdims=True.": lambda counts, pi, p: (
            special.softmax(np.log(pi) + counts @ np.log(p).T)
        ),
        "Each document's row must total 1, not each class's column.": lambda counts, pi, p: special.softmax(
            np.log(pi) + counts @ np.log(p).T, axis=0
        ),
        "The words' probabilities multiply, so it is their logarithms that add.": lambda counts, pi, p: (
            special.softmax(np.log(pi * (counts @ p.T)), axis=1)
        ),
        "Those are the scores. Turn each row into probabilities that total 1.": lambda counts, pi, p: (
            np.log(pi) + counts @ np.log(p).T
        ),
        "Divide each row by its sum, so that it totals 1.": lambda counts, pi, p: (
            pi * np.exp(counts @ np.log(p).T)
        ),
    },
)
def document_posterior(counts: Array, pi: Array, p: Array) -> Array:
    scores = np.log(pi) + counts @ np.log(p).T
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


formula(
    "naive_bayes_parameters",
    "(K - 1) + K (m - 1)",
    Symbols(lambda rng: {"K": rng.integers(2, 9), "m": rng.integers(3, 30), "n": rng.integers(30, 90)}),
    mistakes={
        "That counts every number. But each set of probabilities totals 1, which fixes its last.": "K + K m",
        "The class probabilities total 1 too.": "K + K (m - 1)",
        "Each class's word probabilities total 1 too.": "K - 1 + K m",
        "The class probabilities have to be estimated as well.": "K (m - 1)",
        "That is one class's words. Count every class's, and the class probabilities too.": "m - 1",
        "Only the rows total 1, not the columns. And count the class probabilities too.": "(K - 1) (m - 1)",
        "Each class has its own word probabilities.": "K - 1 + m - 1",
        "No class is a reference here: all K have their own word probabilities.": "K - 1 + (K - 1) (m - 1)",
    },
)

derivation(
    "document_log_probability",
    ["log(pi_k c prod(p^x))", "log(pi_k) + log(c) + sum(log(p^x))", "log(pi_k) + log(c) + sum(x log(p))"],
    one_document,
    without="prod ^",
    mistakes={
        "Keep log(c) for now, so that the lines are equal.": "log(pi_k) + sum(x log(p))",
        "The logarithm applies to pi_k and c too.": "pi_k + c + sum(x log(p))",
        "The logarithms of the factors are added, not multiplied.": "log(pi_k) log(c) sum(x log(p))",
        "The class is chosen once, so log(pi_k) stays outside the sum.": "log(c) + sum(log(pi_k) + x log(p))",
        "The exponent comes down in front, and the base stays in the logarithm.": (
            "log(pi_k) + log(c) + sum(p log(x))"
        ),
    },
)


@exercise(
    (SHARES, WORDS, [1, 3], [[3, 1, 0], [2, 2, 6]]),
    random=_corpus,
    mistakes={
        "Every document adds its own log(pi), so weight each by the number of documents.": (
            lambda pi, p, documents, totals: corpus_log_likelihood(pi, p, np.ones(len(pi)), totals)
        ),
        "The documents' labels have a probability too: the term in pi is missing.": (
            lambda pi, p, documents, totals: np.sum(totals * np.log(p))
        ),
        "The counts multiply the logarithms of the probabilities.": lambda pi, p, documents, totals: (
            documents @ pi + np.sum(totals * p)
        ),
        "Each row of totals goes with its own row of p, so use *, not @.": lambda pi, p, documents, totals: (
            documents @ np.log(pi) + np.sum(totals @ np.log(p).T)
        ),
        "The words' term is counted K times. Sum the two terms separately.": lambda pi, p, documents, totals: (
            corpus_log_likelihood(pi, p, documents, len(pi) * totals)
        ),
        "The labels' term is added to every entry of the table. Sum the two terms separately.": (
            lambda pi, p, documents, totals: corpus_log_likelihood(pi, p, p.size * documents, totals)
        ),
        "documents and pi are both (K,). Making one a column gives a (K, K) table of every pair.": (
            lambda pi, p, documents, totals: corpus_log_likelihood(
                pi, p, np.full(len(pi), documents.sum()), totals
            )
        ),
        "The totals already add over the documents. Do not weight them again.": (
            lambda pi, p, documents, totals: corpus_log_likelihood(
                pi, p, documents, documents[:, None] * totals
            )
        ),
    },
)
def corpus_log_likelihood(pi: Array, p: Array, documents: Array, totals: Array) -> float:
    from_labels = np.sum(documents * np.log(pi))
    from_words = np.sum(totals * np.log(p))
    return from_labels + from_words


formula(
    "naive_bayes_estimates",
    {"multiplier": "sum(N)", "word": "N / sum(N)", "class": "n_k / n"},
    one_class,
    without="lambda",
    mistakes={
        "multiplier": {"That counts documents. The probabilities here are for words.": "n_k"},
        "word": {
            "Divide by a number of words, not a number of documents.": "N / n",
            "It is the slopes that are all equal, not the probabilities.": "1 / m",
            "That is copies per document, and need not total 1.": "N / n_k",
            "Those do not total 1. Use the constraint to find the multiplier.": "N / m",
        },
        "class": {
            "That ignores the data. Some classes have more documents than others.": "1 / K",
            "That is the words' multiplier. The classes have their own, which counts documents.": "n_k / sum(N)",
            "Here sum(...) runs over the words. The n_k add up to n.": "n_k / sum(n_k)",
            "Those do not total 1 over the classes.": "n_k / K",
        },
    },
)

choice(
    "unseen_word",
    "C",
    A="A factor that drops out is a 1. What is the estimate for this word, and what is it raised to?",
    B="That would be sensible, but the words' probabilities are multiplied, and not added.",
    D="0 log 0 counts as 0, so the training data's likelihood is fine. Think about the new document.",
)


@exercise(
    ([[3.0, 1.0, 0.0], [0.0, 2.0, 6.0]], 1.0),
    ([[5.0, 0.0], [1.0, 1.0], [0.0, 9.0]], 0.5),
    random=lambda rng: (rng.poisson(2, rng.integers(2, 6, 2)).astype(float), rng.uniform(0.1, 3)),
    mistakes={
        "Each row must total 1, so the denominator gains alpha for every word.": lambda totals, alpha: (
            (totals + alpha) / (totals.sum(axis=1, keepdims=True) + alpha)
        ),
        "The denominator gains alpha for every word, not for every class.": lambda totals, alpha: (
            (totals + alpha) / (totals.sum(axis=1, keepdims=True) + alpha * len(totals))
        ),
        "The pseudo-counts belong in the denominator too.": lambda totals, alpha: (
            (totals + alpha) / totals.sum(axis=1, keepdims=True)
        ),
        "Normalise each class's row, not each word's column.": lambda totals, alpha: (
            smoothed_probabilities(totals.T, alpha).T
        ),
        "Normalise each class's row, not the whole table.": lambda totals, alpha: (
            (totals + alpha) / (totals + alpha).sum()
        ),
        "Add alpha to every total, and not only to the zeros.": lambda totals, alpha: smoothed_probabilities(
            np.where(totals > 0, totals, alpha), 0
        ),
    },
)
def smoothed_probabilities(totals: Array, alpha: float) -> Array:
    padded = totals + alpha
    return padded / padded.sum(axis=1, keepdims=True)
