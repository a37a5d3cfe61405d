"""Prints the table of docs/model-measures.md: what each group of measures costs on ResNet-18."""

import sys
import time

import timm
import torch

import phdim

SAMPLES = int(sys.argv[1]) if len(sys.argv) > 1 else 256
GROUPS = {
    "norms and distances": ["stable_rank_sum", "distance_from_init"],
    "power laws": ["power_law_alpha"],
    "margins, entropy, calibration, paths": ["log_path_norm_over_margin", "output_entropy"],
    "mixup, input margin, Fisher-Rao": ["mixup_error", "input_margin", "fisher_rao_norm"],
    "one σ of PAC-Bayes": ["pacbayes_flatness"],
    "mean sharpness": ["adaptive_sharpness_mean"],
    "worst sharpness": ["adaptive_sharpness_worst"],
    "gradient noise": ["gradient_noise"],
    "top eigenvalue": ["hessian_top_eigenvalue"],
    "trace": ["hessian_trace"],
}

torch.manual_seed(0)
initial = timm.create_model("resnet18")
model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
inputs = torch.randn(SAMPLES, 3, 32, 32)
with torch.no_grad():
    classes = model(inputs).argmax(1)
seen = []
model.register_forward_pre_hook(lambda _, given: seen.append(len(given[0])))
for title, names in GROUPS.items():
    seen.clear()
    start = time.perf_counter()
    found = phdim.measure_model(model, (inputs, classes), initial, measures=names)
    seconds = time.perf_counter() - start
    print(f"| {title} | {sum(seen) / SAMPLES:.0f} | {seconds:.1f} |", found, flush=True)
