"""The protocol from end to end: what releases cost a predictor, beside what they bought."""
