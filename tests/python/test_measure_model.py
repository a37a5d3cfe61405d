"""measure_model on the models and data that people have."""

import copy
import json
import math
import random
import sys
from pathlib import Path

import numpy as np
import pytest

import phdim
from support import answer, refusal, results, run, script_study, study

torch = pytest.importorskip("torch")
nn, loading = torch.nn, torch.utils.data
pytestmark = pytest.mark.heavy

OF_DERIVATIVES = ["gradient_noise", "fisher_rao_norm", "hessian_top_eigenvalue"]
CHEAP = ["output_entropy", "fisher_rao_norm", "mixup_error"]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def small():
    model = nn.Sequential(
        nn.Linear(4, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(), nn.Linear(8, 3)
    )
    inputs = 3 * torch.randn(150, 4) + 1
    model(inputs).sum().backward()
    return model, inputs, copy.deepcopy(model).eval()(inputs).argmax(1)


def without_value(found):
    assert all(f"{name}_reason" in found for name in found if found[name] is None)
    return {name for name in found if found[name] is None}


def fisher_rao(model, losses):
    trainable = [own for own in model.parameters() if own.requires_grad]
    slopes = []
    for loss in losses:
        gradient = torch.autograd.grad(loss, trainable, retain_graph=True, materialize_grads=True)
        slopes.append(sum((g * w).sum().item() for g, w in zip(gradient, trainable, strict=True)))
    return np.mean(np.square(slopes))


def test_every_form_of_data_gives_the_same():
    model, inputs, classes = small()
    dataset = loading.TensorDataset(inputs, classes)
    expected = phdim.measure_model(model, (inputs, classes), measures=CHEAP, samples=100)
    for data in (
        (inputs.double().numpy(), classes.int().numpy()[:, None]),
        dataset,
        loading.DataLoader(dataset, 32, shuffle=True, drop_last=True),
        iter(loading.DataLoader(dataset, 7)),
        {"input": inputs, "label": classes},
    ):
        found = phdim.measure_model(model, data, measures=CHEAP, samples=100)
        assert found == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("calls", [40, math.inf])
def test_the_model_and_the_random_state_stay_as_they_were(calls):
    model, inputs, classes = small()
    left = [calls]

    def interrupt(*_):
        left[0] -= 1
        if left[0] == 0:
            raise KeyboardInterrupt

    def state():
        tensors = [*model.state_dict().values(), *(own.grad for own in model.parameters())]
        numbers = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
        return [own.tolist() for own in tensors], numbers, random.getstate(), model.training

    model.register_forward_hook(interrupt)
    before = state()
    try:
        phdim.measure_model(model, loading.TensorDataset(inputs, classes), samples=32)
    except KeyboardInterrupt:
        assert calls == 40
    assert state() == before and left[0] in (0, math.inf)


def test_a_scale_that_batch_norm_undoes_moves_no_norm():
    model, inputs, classes = small()
    names = ["log_spectral_product", "stable_rank_sum", "log_path_norm"]
    model[1].eps = 1e-12
    expected = phdim.measure_model(model, (inputs, classes), measures=names)
    with torch.no_grad():
        for tensor in (model[0].weight, model[0].bias, model[1].running_mean):
            tensor *= 10
        model[1].running_var *= 100
    assert phdim.measure_model(model, (inputs, classes), measures=names) == pytest.approx(expected)
    before_its_layer = nn.Sequential(nn.BatchNorm1d(4), nn.Linear(4, 3))
    assert "could not be folded" in phdim.measure_model(before_its_layer)["model_note"]


def test_running_statistics_are_no_distance():
    model, _, _ = small()
    initial = copy.deepcopy(model)
    initial[1].reset_running_stats()
    with torch.no_grad():
        initial[4].weight[0, 0] += 2
    assert phdim.measure_model(model, initial=initial)["distance_from_init"] == pytest.approx(2)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_computed_weights_count_as_the_layer_uses_them():
    from torch.nn.utils import parametrizations, prune

    for change in (
        parametrizations.weight_norm,
        parametrizations.spectral_norm,
        nn.utils.weight_norm,
        nn.utils.spectral_norm,
        lambda layer: prune.l1_unstructured(layer, "weight", 0.5),
    ):
        layer, plain, data = (
            change(nn.Linear(5, 3)),
            nn.Linear(5, 3),
            (torch.randn(9, 5), torch.randn(9, 3)),
        )
        layer(data[0])
        outputs = layer.eval()(data[0])
        plain.load_state_dict({"weight": layer.weight, "bias": layer.bias})
        names = ["stable_rank_sum", "log_spectral_product", "log_path_norm"]
        found = phdim.measure_model(layer, data, measures=names)
        assert found == pytest.approx(phdim.measure_model(plain, data, measures=names), abs=1e-6)
        assert torch.equal(layer(data[0]), outputs)


def test_a_loss_keeps_its_padding_and_its_class_weights():
    model, inputs, classes = nn.Linear(3, 4), torch.randn(40, 3), torch.randint(4, (40,))
    loss = nn.CrossEntropyLoss(torch.full((4,), 10.0), ignore_index=0)
    names = ["fisher_rao_norm", "calibration_error", "gradient_noise"]
    expected = phdim.measure_model(
        model, (inputs[classes > 0], classes[classes > 0]), measures=names
    )
    found = phdim.measure_model(model, (inputs, classes), loss=loss, measures=names)
    assert found == pytest.approx(expected, rel=1e-4)


def test_a_forward_pass_may_squeeze_cast_and_work_in_place():
    class Untidy(nn.Linear):
        def forward(self, inputs):
            inputs /= 2
            return super().forward(inputs.float()).squeeze()

    model, inputs = Untidy(3, 1), torch.randn(20, 3)
    kept, names = inputs.clone(), ["gradient_noise", "input_margin", "log_path_norm"]
    data = inputs, (inputs[:, 0] > 0).float()
    found = phdim.measure_model(model, data, loss=nn.BCEWithLogitsLoss(), measures=names)
    assert without_value(found) == {"log_path_norm"} and torch.equal(inputs, kept)


def test_resnet18():
    import timm

    from phdim._model.batch_norm import folded

    model = timm.create_model("resnet18", num_classes=4, zero_init_last=False)
    inputs = torch.randn(16, 3, 32, 32)
    model(inputs)
    logits = model.eval()(inputs)
    with torch.no_grad():
        same, notes = folded(model)
        assert not notes and torch.allclose(same(inputs), logits, atol=1e-4)
    names = [*CHEAP, "log_path_norm", "input_margin", "adaptive_sharpness_worst"]
    found = phdim.measure_model(model, (inputs, logits.argmax(1)), measures=names)
    assert not without_value(found)
    losses = nn.functional.cross_entropy(logits, logits.argmax(1), reduction="none")
    assert found["fisher_rao_norm"] == pytest.approx(fisher_rao(model, losses), rel=0.01)


def test_power_laws_agree_with_weightwatcher():
    """The figures are those of WeightWatcher 0.7.7."""
    from huggingface_hub import hf_hub_download

    found = answer("measure", hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
    assert len(found["layers"]) == 21 and found["parameter_count"] == 11_689_512
    assert found["power_law_alpha"] == pytest.approx(3.4771, abs=1e-4)
    assert found["weighted_alpha"] == pytest.approx(7.1507, abs=1e-4)
    assert "batch norm" in found["model_note"]


def test_a_regression_has_no_margins():
    model, inputs = nn.Linear(3, 1), torch.randn(200, 3)
    found = phdim.measure_model(model, (inputs, model(inputs)[:, 0]))
    assert {"inverse_margin", "output_entropy", "mixup_error"} < without_value(found)
    squares = inputs.square().sum(1).mean().item() + 1
    assert found["hessian_trace"] == pytest.approx(2 * squares, rel=0.1)
    assert found["pacbayes_flatness"] == pytest.approx(squares / 0.1, rel=0.2)


def test_one_logit_is_two_classes():
    model, inputs = nn.Linear(3, 1), torch.randn(200, 3)
    data = inputs, (model(inputs) > 0).float()
    with pytest.raises(ValueError, match="name the loss"):
        phdim.measure_model(model, data)
    found = phdim.measure_model(model, data, loss=nn.BCEWithLogitsLoss(), samples=64)
    margin = model(inputs).abs().flatten().kthvalue(20).values.item()
    assert found["inverse_margin"] == pytest.approx(margin**-2, rel=1e-4)
    assert found["mixup_error"] == 0 and found["input_margin"] > 0


def test_an_lstm_and_fused_attention():
    class Reader(nn.Module):
        def __init__(self):
            super().__init__()
            self.lstm = nn.LSTM(3, 8, batch_first=True)
            self.attention = nn.TransformerEncoderLayer(8, 2, 8, batch_first=True)
            self.head = nn.Linear(8, 2)

        def forward(self, inputs):
            return self.head(self.attention(self.lstm(inputs)[0])[:, -1])

    model, inputs = Reader().eval(), torch.randn(24, 5, 3)
    classes = model(inputs).argmax(1)
    names = [*OF_DERIVATIVES, "pacbayes_flatness", "input_margin"]
    found = phdim.measure_model(model, (inputs, classes), measures=names, layers=True)
    assert not without_value(found) and len(found["layers"]) == 7
    losses = nn.functional.cross_entropy(model(inputs), classes, reduction="none")
    assert found["fisher_rao_norm"] == pytest.approx(fisher_rao(model, losses), rel=1e-3)


def test_a_classifier_of_text_with_an_adapter():
    import transformers

    class LowRank(nn.Module):
        def __init__(self, base):
            super().__init__()
            self.base, self.down, self.up = base, nn.Linear(16, 2, False), nn.Linear(2, 16, False)

        def forward(self, inputs):
            return self.base(inputs) + self.up(self.down(inputs))

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=30, num_hidden_layers=1, **sizes)
    model = transformers.BertForSequenceClassification(config).eval().requires_grad_(False)
    attention = model.bert.encoder.layer[0].attention.self
    attention.value = LowRank(attention.value)
    batches = [
        {"input_ids": torch.randint(30, (8, length)), "labels": torch.randint(2, (8,))}
        for length in (5, 9)
    ]
    found = phdim.measure_model(
        model, batches, measures=[*OF_DERIVATIVES, "parameter_count", *CHEAP]
    )
    assert found["parameter_count"] == 64 and without_value(found) == {"mixup_error"}
    losses = [
        loss
        for own in batches
        for loss in nn.functional.cross_entropy(
            model(**own).logits, own["labels"], reduction="none"
        )
    ]
    assert found["fisher_rao_norm"] == pytest.approx(fisher_rao(model, losses), rel=1e-3)


def test_a_language_model_has_its_next_tokens_as_samples():
    import transformers

    config = transformers.GPT2Config(vocab_size=30, n_positions=8, n_embd=16, n_layer=1, n_head=2)
    model = transformers.GPT2LMHeadModel(config).eval()
    tokens = torch.randint(30, (6, 8))
    mask = (torch.arange(8) < torch.tensor([8, 8, 5, 3, 2, 1])[:, None]).long()
    data = {"input_ids": tokens, "attention_mask": mask, "labels": tokens}
    found = phdim.measure_model(
        model, data, measures=[*OF_DERIVATIVES, "parameter_count"], layers=True
    )
    assert not without_value(found) and found["parameter_count"] == model.num_parameters()
    assert sum(layer["shape"] == [30, 16] for layer in found["layers"]) == 1
    unpadded = {"input_ids": tokens, "labels": tokens}, (tokens, tokens)
    first, second = (phdim.measure_model(model, own, measures=CHEAP) for own in unpadded)
    assert first == second
    logits, counted = model(tokens, attention_mask=mask).logits[:, :-1], mask[:, 1:].bool()
    losses = nn.functional.cross_entropy(logits[counted], tokens[:, 1:][counted], reduction="none")
    assert found["fisher_rao_norm"] == pytest.approx(fisher_rao(model, losses), rel=1e-3)


def test_the_command_reads_a_file_as_python_reads_the_module():
    from safetensors.torch import save_file

    initial, model = (nn.Sequential(nn.Conv1d(30, 25, 3), nn.Linear(9, 4)) for _ in range(2))
    more = {"mask": torch.ones(4, 4).tril(), "tied": model[1].weight.clone()}
    save_file(model.state_dict() | more, "model.safetensors")
    save_file(initial.state_dict(), "initial.safetensors")
    torch.save(nn.DataParallel(initial).state_dict(), "initial.pt")
    found = answer("measure", "model.safetensors", "--initial", "initial.safetensors")
    assert found.pop("format") == 1 and "mask, tied" in found.pop("model_note")
    for start in (initial, initial.state_dict(), "initial.safetensors", "initial.pt"):
        assert phdim.measure_model(model, initial=start, layers=True) == found
    assert "one model of 2 layers" in run("phdim", "measure", "model.safetensors").stdout
    assert "one model" in refusal("measure", "model.safetensors", "--metric", "manhattan")
    save_file({"0.weight": torch.randn(2, 2)}, "model-00001-of-00002.safetensors")
    assert "a part of a model" in refusal("measure", "model-00001-of-00002.safetensors")


def test_a_study_audits_the_measures_and_not_their_reasons():
    script_study(
        "import phdim, torch\n"
        "torch.manual_seed(x)\n"
        "model = torch.nn.Sequential(torch.nn.BatchNorm1d(3), torch.nn.Linear(3, 3))\n"
        "data = torch.randn(9, 3), torch.randn(9, 3)\n"
        "phdim.Run().finish(x, model=model, data=data, loss=0.5)\n"
        "sys.exit()",
        grid="x = [1, 2, 3]",
    )
    study(f"--set=command={json.dumps([sys.executable, 'train.py'])}")
    assert results().hessian_trace.nunique() == 3 and set(results().loss) == {0.5}
    audited = json.loads(Path("out/audit.json").read_text())["measures"]
    assert "stable_rank_sum" in audited and not [name for name in audited if "_reason" in name]


def test_bad_input_is_refused_with_its_cause():
    model, inputs, classes = small()
    closure = nn.Sequential(model)
    closure.forward = lambda inputs: model(inputs)
    for cause, arguments in {
        "make that a method": (closure, (inputs, classes)),
        "axis of the classes": (nn.Linear(4, 4), (torch.randn(3, 4, 4), torch.full((3, 4), 2))),
        "expected a torch.nn.Module": (model.state_dict(),),
        "one example a row": (model, (inputs, classes[1:])),
        "expected classes from 0 to 2": (model, (inputs, classes + 3)),
        "leave out its softmax": (nn.Sequential(model, nn.Softmax(1)), (inputs, classes)),
        "follows the training": (model, None, model.state_dict()),
        "have no '0.weight'": (model, None, nn.Linear(2, 2)),
        "stable_rank_sum": (model, None, None, None, "stable_rank"),
        "loss is NaN": (model, (inputs * math.nan, classes)),
    }.items():
        with pytest.raises(ValueError, match=cause):
            phdim.measure_model(*arguments)
