"""The PH dimension by scikit-learn's conventions, which need nothing of scikit-learn itself."""

from dataclasses import dataclass, fields
from typing import Any

from phdim._measure import ph_dimension


@dataclass(eq=False)
class PHDimension:
    """An estimator with the parameters of `ph_dimension`.

    `fit` sets `dimension_` (NaN if there is none), and `result_` with its error and status.
    """

    metric: str | None = None
    alpha: float = 1.0
    draws: int = 4
    seed: int = 0
    threads: int | None = None

    def fit(self, X: Any, y: Any = None) -> "PHDimension":
        """Measures `X`, one point a row. `y` is ignored."""
        self.result_ = ph_dimension(X, **self.get_params())
        self.dimension_ = float(self.result_)
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> "PHDimension":
        for name, value in params.items():
            if name not in self.get_params():
                raise ValueError(f"found {name!r}, expected one of {list(self.get_params())}")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        tags = Tags(estimator_type=None, target_tags=TargetTags(required=False))
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags
