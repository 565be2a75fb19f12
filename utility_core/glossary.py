"""Private. Each metric and term, described once for tables, tooltips, the report and the Learn page."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    title: str
    formula: str
    range: str
    higher_is_better: bool
    meaning: str
    percent: bool = False

    @property
    def help(self) -> str:
        direction = "Higher" if self.higher_is_better else "Lower"
        return f"{self.meaning} Formula: {self.formula}. Range: {self.range}. {direction} is better."

    def show(self, value: float | None, *, signed: bool = False) -> str:
        if value is None or math.isnan(value):
            return "n/a"
        sign = "+z" if signed else "z"
        return f"{value:{sign}.1%}" if self.percent else f"{value:{sign}.4f}"


METRICS = {
    "accuracy": Metric(
        "Accuracy",
        "correct rows / all rows",
        "0 to 1",
        True,
        "The share of people classified correctly. It flatters when one class is far commoner than the rest.",
    ),
    "auc": Metric(
        "AUC",
        "area under the ROC curve, averaged over the classes",
        "0.5 (chance) to 1",
        True,
        "The chance that the model ranks a member of a class above a non-member.",
    ),
    "brier": Metric(
        "Brier score",
        "mean of (probability − truth)², averaged over the classes",
        "0 to 1",
        False,
        "How far the predicted probabilities are from what happened.",
    ),
    "gain_kept": Metric(
        "AUC gain kept",
        "(output AUC − 0.5) / (input AUC − 0.5)",
        "100% is nothing lost, 0% is chance",
        True,
        "How much of the model's advantage over guessing survives in the release.",
        percent=True,
    ),
    "relative_accuracy": Metric(
        "Relative accuracy",
        "(output − baseline) / (input − baseline)",
        "100% is nothing lost, 0% is the baseline",
        True,
        "How much of the accuracy gained over the baseline survives. It is unreliable unless the input is "
        "clearly above the baseline, since it then divides by noise.",
        percent=True,
    ),
    "brier_skill_score": Metric(
        "Brier skill",
        "1 − output Brier / input Brier",
        "0 is nothing lost, below 0 is a loss",
        True,
        "How the release's probabilities compare with the original's.",
    ),
    "sensitivity": Metric(
        "Sensitivity",
        "members found / all members",
        "0 to 1",
        True,
        "The share of a class's members whom the model finds.",
    ),
    "specificity": Metric(
        "Specificity",
        "non-members cleared / all non-members",
        "0 to 1",
        True,
        "The share of those outside a class whom the model rightly leaves out.",
    ),
}

CONDITIONS = {
    "baseline": "Baseline",
    "input": "Input (original)",
    "output": "Output (release)",
    "real": "Real rows",
}

TERMS = {
    "Original": "The table before anonymisation.",
    "Release": "An anonymised version of the original, meant to be published or shared.",
    "Quasi-identifier": "A column that an outsider could know, such as age or postcode. Together, such "
    "columns can single a person out. The models predict from them.",
    "Direct identifier": "A column that names a person by itself, such as a name or an e-mail address.",
    "Target": "The column that the models try to predict.",
    "Sensitive column": "The column that an outsider should not learn about a person.",
    "Baseline": "A guess from the classes' shares alone, which needs no personal data.",
    "Input": "A model trained and tested on the original.",
    "Output": "A model trained and tested on the release.",
    "Real rows": "A model trained on the release and tested on the original's people, as a recipient would "
    "use it.",
    "Cross-validation": "The rows are dealt into folds, and each fold is predicted by a model trained on the "
    "others, so that no model is graded on rows that it saw.",
    "Generalisation": "Replacing a value by a coarser one, such as 37 by 30 to 39.",
    "Suppression": "Blanking all of a row's quasi-identifiers, or dropping the row.",
    "Equivalence class": "The rows of a release that have the same quasi-identifiers.",
    "k-anonymity": "Every equivalence class has at least k rows, so each person hides among k.",
    "l-diversity": "Every equivalence class has at least l different sensitive values.",
    "t-closeness": "In every equivalence class, the sensitive values are spread within a distance t of how "
    "they are spread in the whole release.",
    "ROC curve": "The share of members found against the share of false alarms, as the threshold moves.",
    "Calibration": "Whether, of the people given a probability of 30%, about 30% are members.",
    "Precision": "The share of those flagged who really are members.",
    "95% interval": "The range of true values that these rows cannot rule out.",
    "Tolerance": "The share of the AUC gain that a release must keep to count as kept.",
    "Verdict": "Kept, if the whole interval of the gain kept is at or above the tolerance; lost, if it is "
    "all below; otherwise cannot tell.",
    "Paired": "Each row of the release is tied to its row of the original, so both are graded on the same "
    "people in the same folds.",
    "Support": "The share of baskets that hold all the items of a rule.",
    "Confidence": "Of the baskets that hold a rule's left side, the share that hold its right side too.",
}
