"""Learns to recognise actions in video from a few labelled clips, on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kinema import stages
from kinema._analysis import Analysis, analyze
from kinema._clips import Clip, Frames
from kinema._core import VERSION
from kinema._datasets import Dataset, load_dataset
from kinema._errors import (
    DataLeakageError,
    Error,
    InputOutputError,
    InvalidArgumentError,
    InvalidDatasetError,
    InvalidModelError,
    InvalidRecipeError,
    InvalidVideoError,
    LimitExceededError,
    OutputConflictError,
)
from kinema._evaluation import Evaluation, evaluate
from kinema._feature_tables import FeatureTable, feature_tables
from kinema._predicting import predict
from kinema._recipes import recipe_text, recipes
from kinema._results import Event, Prediction, VideoEvent, to_frame
from kinema._running import KinemaWarning
from kinema._scan_metrics import ScanMetrics
from kinema._scan_tables import ScanTables, scan_tables
from kinema._scanning import scan, scan_all

if TYPE_CHECKING:
    from kinema._classifier import ActionClassifier, load
    from kinema._encoders import DescriptorEncoder, VideoEncoder

__version__ = VERSION
__all__ = [
    "ActionClassifier",
    "Analysis",
    "Clip",
    "DataLeakageError",
    "Dataset",
    "DescriptorEncoder",
    "Error",
    "Evaluation",
    "Event",
    "FeatureTable",
    "Frames",
    "InputOutputError",
    "InvalidArgumentError",
    "InvalidDatasetError",
    "InvalidModelError",
    "InvalidRecipeError",
    "InvalidVideoError",
    "KinemaWarning",
    "LimitExceededError",
    "OutputConflictError",
    "Prediction",
    "ScanMetrics",
    "ScanTables",
    "VideoEncoder",
    "VideoEvent",
    "analyze",
    "evaluate",
    "feature_tables",
    "load",
    "load_dataset",
    "predict",
    "recipe_text",
    "recipes",
    "scan",
    "scan_all",
    "scan_tables",
    "stages",
    "to_frame",
]

# Imported lazily: importing scikit-learn takes several times as long as the rest of the package.
_LAZY_IMPORTS = {
    "ActionClassifier": "kinema._classifier",
    "load": "kinema._classifier",
    "DescriptorEncoder": "kinema._encoders",
    "VideoEncoder": "kinema._encoders",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY_IMPORTS:
            raise AttributeError(f"module 'kinema' has no attribute {name!r}")
        return getattr(import_module(_LAZY_IMPORTS[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
