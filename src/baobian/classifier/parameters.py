"""scikit-learn's estimator protocol without its base class, whose import takes over a second."""

import copy
import inspect
import os
from pathlib import Path
from typing import Any, Self

from baobian.errors import InputError


class TextEstimator:
    """A subclass's constructor stores its arguments, one of which is a dict called `settings`."""

    settings: dict[str, Any] | None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments. `deep` is scikit-learn's, and changes nothing."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change arguments. `settings__C=2` changes one setting, as a grid search would."""
        names = self.get_params()
        for key, value in params.items():
            name, _, setting = key.partition("__")
            if name == "settings" and setting:
                self.settings = {**(self.settings or {}), setting: value}
            elif key in names:
                setattr(self, key, value)
            else:
                raise InputError(
                    f"There is no parameter {key!r}. Choose from {', '.join(names)}, "
                    f"or write settings__{key} for a setting of the algorithm."
                )
        return self

    def _portable_copy(self) -> Self:
        """Return a copy whose arguments a file can hold, and that say nothing of this machine."""

        def portable(value: Any) -> Any:
            if isinstance(value, TextEstimator):
                return None  # what was learned from it is part of the model already
            if isinstance(value, os.PathLike):
                return Path(value).name
            if isinstance(value, dict):
                return {key: portable(item) for key, item in value.items()}
            is_list = isinstance(value, set | frozenset) or getattr(value, "ndim", 0) > 0
            return list(value) if is_list else value

        return copy.copy(self).set_params(**portable(self.get_params()) | {"n_jobs": 1})

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params())  # a model to start from stays fitted

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True, allow_nan=True),
        )
