"""The metrics of scanning whole recordings."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kinema import _core

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False)
class ScanMetrics:
    """The agreement of scans with annotations. A metric that would divide by zero is None."""

    frame_accuracy: float | None
    kappa: float | None
    edit_score: float | None
    event_f1: dict[float, float | None]
    """By the minimum intersection over union: 0.1, 0.25, 0.3 and 0.5."""
    mean_frame_f1: float | None
    videos: int
    seconds: float
    per_class: list[dict[str, Any]] = field(repr=False)

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each behaviour, with event metrics in columns such as `f1_0.5`."""
        import pandas

        return pandas.DataFrame(self.per_class)


def _index_by_overlap(events: list[_core.EventMetrics]) -> dict[float, _core.EventMetrics]:
    return dict(sorted(zip(_core.EVENT_OVERLAPS, events, strict=True)))


def _convert_class_metrics(metrics: _core.ScanClassMetrics) -> dict[str, Any]:
    row = {
        name: getattr(metrics, name)
        for name in ("label", "seconds", "annotated", "frame_f1", "kappa")
    }
    for overlap, events in _index_by_overlap(metrics.events).items():
        for name in ("precision", "recall", "f1", "average_precision"):
            row[f"{name}_{overlap}"] = getattr(events, name)
    return row


def convert_scan_metrics(scan: _core.ScanMetrics) -> ScanMetrics:
    return ScanMetrics(
        scan.frame_accuracy,
        scan.kappa,
        scan.edit_score,
        {overlap: events.f1 for overlap, events in _index_by_overlap(scan.events).items()},
        scan.mean_frame_f1,
        scan.videos,
        scan.seconds,
        [_convert_class_metrics(metrics) for metrics in scan.per_class],
    )
