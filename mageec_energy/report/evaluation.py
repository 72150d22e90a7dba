"""The comparison of predictors, as a section."""

from mageec_energy.dataset import Dataset
from mageec_energy.learn.prediction.evaluate import TOP, Evaluation
from mageec_energy.report.section import SHARE, TEXT, Section, Table, records

_RATIO = ".3f"


def evaluation(result: Evaluation, data: Dataset) -> Section:
    rows = f"'Best of {TOP}' measures a shortlist, and the oracle knows every shared set's result."
    method = {"method": ("method", TEXT)}
    accuracy = _with_interval("label_accuracy", "labels right", SHARE)
    main = (
        method
        | _with_interval("ratio", "ratio", _RATIO)
        | _with_interval("harmed", "harmed", SHARE)
    )
    return Section(
        "Predictors",
        [result.summary, rows],
        [
            Table("Scores", result.scores, main | {"label_accuracy": accuracy["label_accuracy"]}),
            Table(
                "Label accuracy with its interval", result.scores, method | accuracy, detail=True
            ),
        ],
        document={
            "baseline": data.baseline,
            "folds": result.folds,
            "scores": records(result.scores),
        },
    )


def _with_interval(column: str, heading: str, form: str) -> dict[str, tuple[str, str]]:
    bounds = {f"{column}_{end}": (f"{heading} {end}", form) for end in ("low", "high")}
    return {column: (heading, form), **bounds}
