"""The marking itself, on answers written as students write them."""

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from helpers.exercises import check, judge, yours_or_ours
from helpers.exercises._argument import Argument
from helpers.exercises._formula import NO_SYMBOLS, Comparison, Formula
from helpers.exercises._symbols import Symbols, evaluate

XY = Symbols(lambda rng: {"x": rng.uniform(0.5, 2), "y": rng.uniform(0.5, 2)})
FORMULAS = st.recursive(
    st.sampled_from(["x", "y", "2", "0.5"]),
    lambda part: (
        st.tuples(part, st.sampled_from("+-*/"), part).map(" ".join)
        | st.tuples(st.sampled_from(["({})", "exp(-({})**2)", "sqrt(1 + ({})**2)", "(-{})"]), part).map(
            lambda pair: pair[0].format(pair[1])
        )
    ),
    max_leaves=8,
)


@given(FORMULAS)
@np.errstate(all="ignore")
def test_a_formula_has_the_value_that_sympy_gives_it(text):
    point = XY.points[0]
    value = evaluate(XY.parse(text), point).item()
    expected = sympy.sympify(text).subs({name: point[name].item() for name in "xy"})
    if expected.is_finite and np.isfinite(value):
        assert value == pytest.approx(float(expected), abs=1e-9)


@given(st.text("Skrdt()+-*/^!=,.'[]019e \n") | st.text(max_size=30))
def test_any_text_gets_a_verdict(text):
    for name in (
        "poisson_information",
        "poisson_log_likelihood",
        "odds_to_sigmoid",
        "lognormal_pull",
        "irls_name",
    ):
        assert judge(name, text).message.startswith(("Not yet", "Not attempted yet", "Correct"))


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("gaussian_information", "σ^-2"),
        ("gaussian_information", r"J = \frac{1}{\sigma^2}"),
        ("gaussian_information", "1/σ²  # I think"),
        ("gaussian_information", sympy.Symbol("sigma") ** -2),
        ("gaussian_information", "np.exp(-2*np.log(sigma))"),
        ("poisson_log_likelihood", "ℓ = sum(k_i ln(rΔt) − rΔt)\n= S log r - rT + const"),
        ("logistic_matrix_gradient", "X.T @ y - X'p"),
        ("signed_logistic_gradient", "sum(sigma'(m) / sigma(m) s x)\nsum(sigma(-m) s x)"),
        ("steps_to_shrink_gradient", "t <- log(1 / F, 1 - eta lambda)"),
        ("divergence_terms", "first: -1.5 bits\nsecond: 7/4"),
        ("two_tosses", "p (p + 2 (1 - p))\np (2 - p)"),
        ("poisson_log_likelihood", "-r T + S log(r dt) - sum(log(k!))"),
        ("normal_equations", "w_hat = (X^TX)^{-1}X^Ty"),
        ("irls_working_response", "inv(W) (W X beta + y - p)"),
        ("irls_working_response", "Xβ + (y - p) / (p (1 - p))"),
        ("odds_to_sigmoid", "(1 - p) / p = e^-a\n1 / p = 1 + e^-a\n1 / (1 + e^-a) = p"),
        ("sigmoids_total_one", "(1 + e^a) / (1 + e^a) = 1"),
        ("lognormal_pull", "zero_at = e^m / e^(s^2)\npull: (s^2 + ln r - m) / (T s^2)"),
        ("irls_name", " (c) "),
        ("fisher_entries", "J_11: sum(df1^2) / sigma^2\nJ_{12} = sum(df1 df2) / sigma^2"),
        ("likelihood_as_cross_entropy", "n sum(p log(q))\n-n H(p, q)"),
        (
            "threshold_risks",
            "zero_on_left: p F_1(t) + (1-p)(1 - F_0(t))\none_on_left: p(1-F1(t)) + F0(t)(1-p)",
        ),
        ("information_from_entropies", "I(S; R) = H(S) + H(R) - H(S,R)"),
        ("information_from_entropies", "H(S) + sum(p(s, r) log2(p(s, r) / p(r)))\nH_S + H_R - H(R, S)"),
        ("information_about_square", "h: 0.25 ddf\nJ_q: sum(h^2) / sigma^2"),
        ("variance_with_jitter", "1 / J_0 + eps"),
        ("poisson_fisher_information", "about_rate: dt / r\nabout_log_rate: r dt"),
        ("poisson_log_likelihood", "S log(r) - r T + C"),
        ("tank_gaps", "mean_gap: (N - n) / (n + 1)\nmean_largest: N - mean_gap"),
        (
            "learning_rate_limit",
            "1 - eta lambda = -1\nFactor: -eta lambda + 1\nlimit: 4 / (2 lambda)\n= 2 / lambda",
        ),
        ("squared_error_gradient", "beta' X' X beta - 2 s' X beta + s' s\n2 X' (X beta - s)"),
        ("bernoulli_log_likelihood", "sum(log(p^y (1-p)^(1-y)))\nsum(y log(p)) + sum((1 - y) log(1 - p))"),
        ("softmax_log_likelihood", "-y0 log(Z) + sum(y (a - log(Z)))\nsum(y a) - log(Z)"),
        ("newton_step_formula", "g + H delta = 0\n-H^(-1) g"),
        (
            "probit_likelihood",
            "sum(log(Phi^y (1-Phi)^(1-y)))\nsum(y_i log(Phi_i) + (1 - y_i) log(1 - Phi_i))",
        ),
        ("fisher_entries", "J11: sum(f1'^2) / sigma^2\nJ12: sum(f_1' f_2') / sigma^2"),
        ("information_about_square", "h_a: f_a'' / 4\nJq: sum(h^2) / sigma^2"),
        ("poisson_glm_slope", "sum_i (y_i - mu_i) x_ij"),
        ("poisson_glm_slope", r"\sum_{i=1}^n \left(y_i - \mu_i\right)\, x_{ij}"),
        ("poisson_information", r"J \approx \frac{n \Delta t}{\hat r}"),
        ("poisson_log_likelihood", "sum(log(P))\n" r"\sum [k_i \log(r \Delta t) - r Δt]" "\nS log r - r T"),
        ("population_probability", r"\prod_i e^{-r_i(x) \Delta t} (r_i(x) dt)^{k_i} / k_i!"),
        ("logistic_ascent_update", r"\beta \leftarrow \beta + \eta \sum_i \sigma(-m_i) s_i \tilde x_i"),
        (
            "poisson_glm_derivatives",
            "gradient: X^\\top (y - \\mu)\nHessian: -X' \\operatorname{diag}(\\mu) X",
        ),
        ("best_under_absolute_error", "slope: 2 \\times F - 1\nbest_F: \\tfrac12"),
        ("information_about_square", "h: f_a''(0) / 4\nJ_q: sum(ddf(0)^2) / (16 sigma^2)"),
        (
            "fisher_entries",
            "J11: sum(f_a'(\\theta_1)^2) / sigma^2\nJ12: sum(f'(theta1) f'(theta2)) / sigma^2",
        ),
        ("plug_in_entropy_bias", "\\sum f''(p) p (1 - p) / (2 n)\n(1 - K) / (2 n)"),
        ("best_read_out_information", "(g^T C^-T g)^2 / (g^T C^-T C C^-1 g)\ng^T C^-1 g"),
    ],
)
def test_any_equivalent_form_is_right(name, answer):
    assert judge(name, answer).passed, judge(name, answer).message


@pytest.mark.parametrize(
    ("name", "answer", "advice"),
    [
        ("gaussian_information", "1 / sigma", "square root"),
        ("gaussian_information", "-1 / sigma^2", "sign is flipped"),
        ("gaussian_information", "1 / 2 sigma^2", "power of sigma"),
        ("gaussian_information", "1 / (sigma^2", "never closed"),
        ("gaussian_information", "1 / s^2", "Its symbols are A, r, r_hat, sigma"),
        ("gaussian_information", "open('file').read()", "not a name"),
        ("gaussian_information", "1" + " + 1" * 200, "at most 400"),
        ("poisson_information", "S / r_hat^2", "true, but not finished"),
        (
            "poisson_log_likelihood",
            "sum(k log(r dt) + r dt)",
            "Line 1 does not follow from the start. Check the sign",
        ),
        (
            "poisson_log_likelihood",
            "sum(k log(r) - r dt)\nS log(r)",
            "Line 2 does not follow from line 1. A term",
        ),
        ("poisson_log_likelihood", "k log(r) - r dt", "Add them all up"),
        ("logistic_matrix_gradient", "(y - p)^T X", "are columns"),
        ("odds_to_sigmoid", "p / (1 - p) = e^a\np = e^a - p", "Your term `p` lacks a factor"),
        ("sigmoid_slope_identity", "sigma'(a) = diff(sigma(a), a)\nsigma(a) (1 - sigma(a))", "Show the way"),
        ("sigmoids_total_one", "sigma(a) + sigma(-a)\n1", "Show the way"),
        ("signed_logistic_gradient", "sum(sigma'(m) / sigma(m) s x)", "without sigma'"),
        ("document_log_probability", "log(pi_k) + log(c) + sum(log(p^x))", "without ^"),
        ("logistic_matrix_gradient", "X (y - p)", "transpose is missing"),
        ("logistic_matrix_gradient", "diff(y^T X beta, beta) - X^T p", "without diff"),
        ("irls_working_response", "X beta + (y - p) / W", "cannot be a divisor"),
        ("odds_to_sigmoid", "p / (1 - p) = e^a\np = e^a + p e^a", "Line 2 does not follow from line 1"),
        ("odds_to_sigmoid", "p / (1 - p) = e^a", "until p stands alone"),
        (
            "lognormal_pull",
            "pull: 1 + (log(r) - m) / s^2\nzero_at: ...",
            "divisor is missing: the one with T",
        ),
        ("poisson_glm_derivatives", "hessian: -X^T mu X", "you need the matrix diag(mu)"),
        ("poisson_glm_derivatives", "hessian: X^T mu X", "you need the matrix diag(mu)"),
        ("plug_in_information_bias", "0.721 (K_S - 1) (K_R - 1) / n", "right but for a rounded number"),
        ("information_about_square", "h: h", "write it without h"),
        ("information_from_entropies", "H_S + sum(p^3 log2(p + p_r))", "two terms in each sum"),
        ("logistic_matrix_gradient", "X^T y - p", "Check your brackets"),
        ("irls_working_response", "beta + W^-1 (y - p)", "What turns coefficients into scores?"),
        ("squared_error_gradient", "beta' X' X beta - 2 s' X beta + s' s", "take its derivative"),
        (
            "squared_error_gradient",
            "2 X' (X beta - s)\n(X beta - s)' (X beta - s)\n2 X' (X beta - s)",
            "Line 2",
        ),
        ("softmax_log_likelihood", "sum(y a) - log(Z)", "Show the way"),
        ("plug_in_entropy_bias", "f'' = -1 / p\n-(K - 1) / (2 n)", "side calculation"),
        ("gaussian_information", "r' / sigma", "read as a transpose"),
        ("gaussian_information", "1 / sigma^2 + r^2", "`r^2`"),
        ("learning_rate_limit", "factor: 1 - eta lambda\nlimit: eta > 2 / lambda", "no > sign"),
        ("learning_rate_limit", "factor: 1 - eta lambda\nlimt: 2 / lambda", "Start each line"),
        ("normal_equations", "-2 X^T y + X^T X w = 0", "is 2 A w"),
        ("gaussian_filter_peak", "q (x - m) + R (x - z) = 0", "The weights are swapped"),
        ("irls_name", "A C", "Type one letter"),
        ("no_such_task", "1", "No task"),
    ],
)
def test_a_typed_slip_is_named(name, answer, advice):
    verdict = judge(name, answer)
    assert not verdict.passed and advice in verdict.message


@pytest.mark.parametrize(
    "padding", ["", "1 + a - a", "2 / 2", "1 / (e^a + 1) + 1 / (1 + exp(-a))", "1\n1 a / a"]
)
def test_a_stated_result_cannot_be_jumped_to(padding):
    assert "Show the way" in judge("sigmoids_total_one", f"{padding}\n1").message


@pytest.mark.parametrize(
    ("typed", "passes"),
    [
        ("0.447", True),
        (0.44721, True),
        ("sqrt(.2)", True),
        ("1 / 2.236", True),
        ("0.45", False),
        ("0.449", False),
        ("0.4479", False),
    ],
)
def test_a_decimal_must_be_right_to_its_last_figure(typed, passes):
    assert Formula("1 / sqrt(5)", Comparison(NO_SYMBOLS)).mark(typed).passed == passes


def test_a_formula_is_shown_back_as_it_was_read():
    assert judge("gaussian_information", "1/2 sigma^2").latex == r"\frac{1}{2}\, \sigma^{2}"
    assert judge("poisson_information", "sum(k)/r_hat^2").latex == r"\frac{\sum_{i} k_{i}}{\hat{r}^{2}}"


@pytest.mark.parametrize(
    ("order", "said"),
    [
        ("C A B", "Correct"),
        ("a, c, b", "Correct"),
        ("A B C", "Step B comes too early: it rests on step C"),
        ("A B", "rests on a step that you have left out"),
        ("A D C B", "Step D is false. No."),
        ("A C", "needs 1 more step"),
        ("A A", "twice"),
        ("A Z", "only the steps' letters"),
    ],
)
def test_any_valid_order_of_an_argument_is_right(order, said):
    assert said in Argument({"A": "", "C": "", "B": "AC"}, {"D": "No."}).mark(order).message


def loss(coef, x, y):
    score = coef[0] + x @ coef[1:]
    return np.logaddexp(0, score) - y * score


def in_place(derivatives, start, steps):
    start -= np.linalg.solve(*derivatives(start)[::-1])
    return start


def one_step_short(derivatives, start, steps):
    for _ in range(1, steps):
        start = start - np.linalg.solve(*derivatives(start)[::-1])
    return start


def wrong_sign_in_another_form(coef, x, y):
    p = special.expit(coef[0] + x @ coef[1:])
    return -np.sum(y * np.log(p) - (1 - y) * np.log(1 - p))


@pytest.mark.parametrize(
    ("name", "function", "advice"),
    [
        ("negative_log_likelihood", lambda *given: loss(*given).mean(), "mean where a sum"),
        ("negative_log_likelihood", loss, "sum is missing"),
        ("negative_log_likelihood", lambda *given: np.log(np.exp(loss(*given))).sum(), "logaddexp"),
        (
            "negative_log_likelihood",
            lambda *given: loss(*given[:2], 0).sum(),
            "A term is missing: the one with y",
        ),
        ("negative_log_likelihood", wrong_sign_in_another_form, "sign of a term"),
        (
            "negative_log_likelihood",
            lambda coef, x, y: np.sin(coef.sum() * y.sum() * x.sum()),
            "score = [-0.5, -1, 2]",
        ),
        ("standard_errors", lambda hessian: np.sqrt(np.diag(-hessian)), "inverse is missing"),
        ("most_likely_rate", lambda counts, dt: "three", "returned text"),
        ("most_likely_rate", lambda counts, dt: sympy.Symbol("S") / dt, "a formula in symbols"),
        ("most_likely_rate", lambda counts, dt: None, "returns nothing"),
        ("most_likely_rate", lambda counts, dt: 3 * counts.mean() / dt, "always 3 times"),
        ("most_likely_rate", lambda counts, dt: max(counts / dt, 0), "np.maximum"),
        ("newton_method", in_place, "changed its argument start"),
        ("newton_method", one_step_short, "one step too few"),
        ("angular_error", lambda estimate, truth: list(estimate)[:, None] - truth, "Wrap it in np.array"),
        ("angular_error", lambda estimate, truth: list(estimate) - list(truth), "Wrap it in np.array"),
        ("angular_error", lambda estimate, truth: (estimate - truth) % 360 % 180, "falls again"),
        ("smallest_variance", lambda J0, c: J0 / (1 - c * c), "inverts J0 too"),
    ],
)
def test_a_slip_in_a_function_is_named(name, function, advice):
    verdict = judge(name, function)
    assert not verdict.passed and advice in verdict.message


def test_a_right_answer_passes_despite_a_harmless_overflow_and_a_print(capsys):
    def logistic_gradient(coef, X, s):
        print("testing")
        return X.T @ (s / (1 + np.exp(s * (X @ coef))))

    check(logistic_gradient)
    assert capsys.readouterr().out.startswith("Correct")


def test_a_stub_gets_one_friendly_line_and_the_reference_stands_in(capsys):
    def most_likely_rate(counts, dt):
        raise NotImplementedError

    check(most_likely_rate)
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("Not attempted yet")
    assert yours_or_ours(most_likely_rate)(np.array([1, 3]), 0.5) == 4
    assert "Using the course's" in capsys.readouterr().out


def test_a_function_that_passes_is_the_one_used(capsys):
    calls = []

    def project(x, w):
        calls.append(w)
        return [row @ w / np.hypot(*w) for row in x]

    used = yours_or_ours(project)
    calls.clear()
    assert used(np.eye(2), np.array([3, 4])).tolist() == [0.6, 0.8] and len(calls) == 1
    assert "Using your project" in capsys.readouterr().out
