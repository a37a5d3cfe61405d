"""Each measure of a model against a closed form or a dense float64 reference."""

import copy
import functools
import itertools
import math

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.sparse.linalg import eigsh

import phdim

torch = pytest.importorskip("torch")
nn, functional = torch.nn, torch.nn.functional
pytestmark = pytest.mark.heavy


@functools.cache
def trained(activation=nn.ReLU):
    torch.manual_seed(0)
    inputs = torch.randn(300, 5)
    classes = (inputs @ torch.randn(5, 3) + 0.1 * torch.randn(300, 3)).argmax(1)
    model = nn.Sequential(
        nn.Linear(5, 24), activation(), nn.Linear(24, 22), activation(), nn.Linear(22, 3)
    )
    initial = copy.deepcopy(model)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(40):
        optimizer.zero_grad()
        functional.cross_entropy(model(inputs), classes).backward()
        optimizer.step()
    return model, (inputs, classes), initial


@functools.cache
def measured():
    return phdim.measure_model(*trained(), layers=True)


def flat(model):
    return nn.utils.parameters_to_vector(model.parameters()).detach().double()


def losses_of(model, data):
    """Each sample's loss as a function of one float64 vector."""

    def losses(vector):
        parts = vector.split([own.numel() for own in model.parameters()])
        named = zip(model.named_parameters(), parts, strict=True)
        weights = {name: part.view(own.shape) for (name, own), part in named}
        logits = torch.func.functional_call(model, weights, data[0].double())
        return functional.cross_entropy(logits, data[1], reduction="none")

    return losses


def dense_hessian(model, data):
    losses = losses_of(model, data)
    return torch.func.jacrev(torch.func.grad(lambda vector: losses(vector).mean()))(flat(model))


def matrices(model):
    return [own.detach().double().numpy() for own in model.parameters() if own.ndim == 2]


def within_errors(found, name, truth, slack=0.0):
    return abs(found[name] - truth) <= 3.5 * found[f"{name}_std_error"] + slack * abs(truth)


def linear_classifier(samples=1000):
    torch.manual_seed(1)
    model = nn.Linear(6, 2, bias=False)
    inputs = torch.randn(samples, 6)
    return model, (inputs, model(inputs).argmax(1))


def test_all_28_apply_to_a_relu_network():
    values = {key: value for key, value in measured().items() if not key.endswith("_std_error")}
    assert len(values.pop("layers")) == 3
    assert len(values) == 28 and all(map(math.isfinite, values.values()))


def test_norms_and_margins_agree_with_numpy():
    model, (inputs, classes), initial = trained()
    layers = matrices(model)
    changes = [now - then for now, then in zip(layers, matrices(initial), strict=True)]
    singular = [np.linalg.svd(layer, compute_uv=False) for layer in layers]
    spectral = np.array([values[0] ** 2 for values in singular])
    frobenius = np.array([(layer**2).sum() for layer in layers])
    moved = np.array([(change**2).sum() for change in changes])
    logits = model(inputs).detach().double()
    own = functional.one_hot(classes).bool()
    margin = (logits[own] - logits.masked_fill(own, -np.inf).amax(1)).kthvalue(30).values.item()
    top, guess = logits.softmax(1).max(1)
    surplus = np.histogram(top, 15, (0, 1), weights=(guess == classes).double() - top)[0]
    product = np.log(spectral).sum()
    expected = {
        "parameter_count": len(flat(model)),
        "log_spectral_product": product,
        "log_frobenius_product": np.log(frobenius).sum(),
        "stable_rank_sum": (frobenius / spectral).sum(),
        "weight_effective_rank": np.mean([np.exp(stats.entropy(values)) for values in singular]),
        "distance_from_init": moved.sum() ** 0.5,
        "spectral_distance_from_init": sum(np.linalg.norm(change, 2) ** 2 for change in changes),
        "inverse_margin": margin**-2,
        "output_entropy": stats.entropy(logits.softmax(1), axis=1).mean(),
        "calibration_error": np.abs(surplus).sum() / 300,
        "log_path_norm_over_margin": measured()["log_path_norm"] - 2 * np.log(margin),
        "log_spectral_over_margin": product + np.log((frobenius / spectral).sum() / margin**2),
        "log_spectral_init_over_margin": product + np.log((moved / spectral).sum() / margin**2),
    }
    assert {name: measured()[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert [own["spectral_norm"] ** 2 for own in measured()["layers"]] == pytest.approx(spectral)


def test_the_path_norm_sums_the_listed_paths():
    model, data, _ = trained()
    first, second, third = matrices(model)
    biases = [own.detach().double().numpy() for own in model.parameters() if own.ndim == 1]
    from_inputs = sum(
        (first[a, i] * second[b, a] * third[c, b]) ** 2
        for i, a, b, c in itertools.product(range(5), range(24), range(22), range(3))
    )
    from_biases = third**2 @ (second**2 @ biases[0] ** 2 + biases[1] ** 2) + biases[2] ** 2
    assert measured()["log_path_norm"] == pytest.approx(np.log(from_inputs + from_biases.sum()))
    for activation in (nn.Tanh, nn.GELU, nn.ELU):
        other = nn.Sequential(model[0], activation(), model[2], nn.ReLU(), model[4])
        found = phdim.measure_model(other, data, measures="log_path_norm")
        assert found["log_path_norm"] is None and "ReLU" in found["log_path_norm_reason"]


def test_derivatives_agree_with_dense_ones():
    model, data, _ = trained()
    gradients = torch.func.jacrev(losses_of(model, data))(flat(model)).numpy()
    found = measured()
    assert found["gradient_noise"] == pytest.approx(gradients.var(0).sum(), rel=1e-4)
    assert found["fisher_rao_norm"] == pytest.approx(
        ((gradients @ flat(model).numpy()) ** 2).mean(), 1e-4
    )
    eigenvalues = np.linalg.eigvalsh(dense_hessian(model, data).numpy())
    assert found["hessian_top_eigenvalue"] == pytest.approx(eigenvalues[-1], rel=0.002)
    assert within_errors(found, "hessian_trace", eigenvalues.sum())
    assert found["hessian_trace_std_error"] <= 0.03 * found["hessian_trace"]


def test_curvlinops_and_torchmetrics_agree():
    from curvlinops import HessianLinearOperator
    from torchmetrics.functional.classification import multiclass_calibration_error

    model, data, _ = copy.deepcopy(trained())
    operator = HessianLinearOperator(model, nn.CrossEntropyLoss(), list(model.parameters()), [data])
    (top,), _ = eigsh(operator.to_scipy(), k=1, which="LA")
    assert measured()["hessian_top_eigenvalue"] == pytest.approx(top, rel=0.002)
    error = multiclass_calibration_error(model(data[0]).softmax(1).detach(), data[1], 3, n_bins=15)
    assert measured()["calibration_error"] == pytest.approx(error.item(), rel=1e-3)


def test_the_top_eigenvalue_is_not_the_largest_in_size():
    model = nn.Linear(3, 1, bias=False)
    data = torch.diag(torch.tensor([1.0, 2, 5])), torch.tensor([1.0, 1, -1])
    found = phdim.measure_model(
        model, data, loss=lambda out, y: (y * out**2).mean(), measures="hessian_top_eigenvalue"
    )
    assert found["hessian_top_eigenvalue"] == pytest.approx(2 * 4 / 3, rel=1e-4)


def test_gradient_noise_from_groups_is_by_sample():
    """Too many weights for a gradient of each sample. A linear model's are (p − y) ⊗ x."""
    torch.manual_seed(0)
    model = nn.Linear(2048, 2048, bias=False)
    inputs, classes = torch.randn(1024, 2048), torch.randint(2048, (1024,))
    errors = model(inputs).detach().softmax(1) - functional.one_hot(classes, 2048)
    squares = (errors.square().sum(1) * inputs.square().sum(1)).mean()
    truth = squares - (errors.T @ inputs / 1024).square().sum()
    found = phdim.measure_model(model, (inputs, classes), measures="gradient_noise")
    assert found["gradient_noise_std_error"] > 0
    assert found["gradient_noise"] == pytest.approx(truth.item(), rel=0.01)


def test_a_linear_classifier_has_its_closed_forms():
    model, (inputs, classes) = linear_classifier()
    found = phdim.measure_model(model, (inputs, classes), {"weight": torch.ones(2, 6)})
    weights, x = model.weight.detach().double().numpy(), inputs.double().numpy()
    margins = np.abs(x @ (weights[0] - weights[1]))
    distance = np.median(margins) / np.linalg.norm(weights[0] - weights[1])
    assert found["input_margin"] == pytest.approx(distance / x.var(0).sum() ** 0.5, rel=1e-4)
    assert found["mixup_error"] == 0

    def sigma_for(variances):
        def excess(sigma):
            return stats.norm.cdf(-margins / np.sqrt(x**2 @ variances(sigma).sum(0))).mean() - 0.1

        return optimize.brentq(excess, 1e-4, 10)

    plain = sigma_for(lambda sigma: np.full((2, 6), sigma**2))
    scaled = sigma_for(lambda sigma: sigma**2 * weights**2 + 1e-6)
    rest = np.log(1000 / plain) + 10
    assert within_errors(found, "pacbayes_flatness", plain**-2)
    assert within_errors(found, "pacbayes_magnitude_flatness", scaled**-2)
    assert within_errors(found, "pacbayes_orig", (weights**2).sum() / (4 * plain**2) + rest)
    assert within_errors(found, "pacbayes_init", ((weights - 1) ** 2).sum() / (4 * plain**2) + rest)
    assert found["pacbayes_flatness_std_error"] < 0.1 * found["pacbayes_flatness"]


def test_a_noisy_sigma_gets_more_draws():
    """Few draws suffice for a million weights, unless all samples are alike and err together."""
    torch.manual_seed(0)
    model = nn.Linear(2**19 + 1, 2, bias=False)
    inputs = torch.randn(1, 2**19 + 1)
    logits = model(inputs).detach()
    data = inputs.repeat(2, 1), logits.argmax(1).repeat(2)
    found = phdim.measure_model(model, data, measures="pacbayes_flatness")
    sigma = logits.diff().abs() / (stats.norm.isf(0.1) * 2**0.5 * inputs.norm())
    assert within_errors(found, "pacbayes_flatness", sigma.item() ** -2)
    assert found["pacbayes_flatness_std_error"] < 0.3 * found["pacbayes_flatness"]


def test_mixup_finds_a_class_in_two_parts():
    """Class 1 lies at ±2, so half of its midpoints fall on class 0, at zero."""
    model = nn.Sequential(nn.Linear(1, 2, bias=False), nn.ReLU(), nn.Linear(2, 2))
    state = [[1.0], [-1]], [[0.0, 0], [1, 1]], [1.0, 0]
    model.load_state_dict(dict(zip(model.state_dict(), map(torch.tensor, state), strict=True)))
    inputs = torch.tensor([[-2.0], [2], [-2], [2], [0]]).repeat(400, 1)
    found = phdim.measure_model(model, (inputs, (inputs[:, 0] != 0).long()), measures="mixup_error")
    assert within_errors(found, "mixup_error", 0.25) and found["mixup_error_std_error"] < 0.01


def test_sharpness_follows_the_hessian_and_the_gradient():
    model, data, _ = trained(nn.Tanh)
    found = phdim.measure_model(model, data, measures="adaptive_sharpness_mean")
    truth = 0.1**2 / 2 * (dense_hessian(model, data).diag() * flat(model) ** 2).sum()
    assert within_errors(found, "adaptive_sharpness_mean", truth, slack=0.05)

    model, (inputs, _) = linear_classifier(128)
    found = phdim.measure_model(
        model.double(),
        (inputs, torch.ones(128, 2)),
        loss=lambda outputs, _: outputs.sum(1),
        measures="adaptive_sharpness_worst",
    )
    truth = 0.002 * (inputs.mean(0) * model.weight.detach()).abs().sum()
    assert found["adaptive_sharpness_worst"] == pytest.approx(truth.item(), rel=1e-4)


def test_worst_sharpness_compares_one_function_with_itself():
    """PyTorch's encoder treats padded places differently when it needs no gradient."""

    class Pooled(nn.TransformerEncoder):
        def forward(self, inputs, padding):
            return super().forward(inputs, src_key_padding_mask=padding).mean(1)

    torch.manual_seed(0)
    model = Pooled(nn.TransformerEncoderLayer(8, 2, 8, batch_first=True), 1).eval()
    inputs, padding = torch.randn(16, 6, 8), (torch.arange(6) > 1).expand(16, 6)
    outputs = model(inputs, padding)
    classes = outputs.argmax(1)
    functional.cross_entropy(outputs, classes).backward()
    truth = 0.002 * sum((own.grad * own).abs().sum().item() for own in model.parameters())
    found = phdim.measure_model(
        model, (inputs, padding, classes), measures="adaptive_sharpness_worst"
    )
    assert found["adaptive_sharpness_worst"] == pytest.approx(truth, rel=0.05)


def test_rescaling_a_relu_layer_moves_no_invariant_measure():
    model, data, _ = copy.deepcopy(trained())
    with torch.no_grad():
        model[0].weight *= 8
        model[0].bias *= 8
        model[2].weight /= 8
    names = [
        "log_spectral_product",
        "log_frobenius_product",
        "stable_rank_sum",
        "weight_effective_rank",
        "power_law_alpha",
        "inverse_margin",
        "log_path_norm",
        "log_spectral_over_margin",
        "mixup_error",
        "adaptive_sharpness_mean",
        "adaptive_sharpness_worst",
        "fisher_rao_norm",
        "input_margin",
    ]
    found = phdim.measure_model(model, data, measures=[*names, "hessian_trace"])
    assert [found[name] for name in names] == pytest.approx([measured()[name] for name in names])
    assert found["hessian_trace"] > 3 * measured()["hessian_trace"]


def test_an_untrained_model_has_reasons_and_no_margin():
    _, data, initial = trained()
    found = phdim.measure_model(initial, data, samples=64)
    assert found["inverse_margin"] is found["log_spectral_over_margin"] is None
    assert "misclassified" in found["inverse_margin_reason"]
    assert "initial weights" in found["pacbayes_init_reason"]
