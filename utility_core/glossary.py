"""Each term, described once for tables, tooltips, the report and the Learn page."""

CONDITIONS = {
    "baseline": "Baseline",
    "input": "Input (original)",
    "output": "Output (release)",
    "holdout_input": "Input on the holdout",
    "real": "Real rows",
    "pinned_input": "Pinned input",
    "pinned_output": "Pinned output",
    "pinned_real": "Pinned real rows",
}

TERMS = {
    "Original": "The table before anonymisation.",
    "Release": "An anonymised version of the original, meant to be published or shared.",
    "Quasi-identifier": "A column that an outsider could know, such as age or postcode. Together, such "
    "columns can single a person out. The models predict from them.",
    "Direct identifier": "A column that names a person by itself, such as a name or an e-mail address.",
    "Target": "The column that the models try to predict.",
    "Sensitive column": "The column that an outsider should not learn about a person.",
    "Baseline": "A guess from the classes' shares or the mean alone, which needs no personal data.",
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
    "Local suppression": "Blanking single cells of the rows that stand out.",
    "Synthetic data": "Invented rows with the original's patterns. No row is a person's own, but a careless "
    "generator can still copy some.",
    "Differential privacy": "A proven limit, ε, on how much any one person can sway what is published. "
    "Smaller is safer, and noisier.",
    "Holdout": "People of the same population who were not used to make a release.",
    "ROC curve": "The share of members found against the share of false alarms, as the threshold moves.",
    "Calibration": "Whether, of the people given a probability of 30%, about 30% are members.",
    "Precision": "The share of those flagged who really are members.",
    "95% interval": "The range of true values that these rows cannot rule out.",
    "Tolerance": "The share of the AUC gain, or of the R², that a release must keep to count as kept.",
    "Verdict": "Kept, if the whole interval of the gain kept is at or above the tolerance; lost, if it is "
    "all below; otherwise cannot tell.",
    "Paired": "Each row of the release is tied to its row of the original, so both are graded on the same "
    "people in the same folds.",
    "Support": "The share of baskets that hold all the items of a rule.",
    "Confidence": "Of the baskets that hold a rule's left side, the share that hold its right side too.",
}
