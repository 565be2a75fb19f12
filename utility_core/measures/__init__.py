"""Private. Disclosure risk and structural data quality, of any release or of the original itself."""

from utility_core.measures.quality import ColumnQuality, Quality, measure_quality
from utility_core.measures.risk import Risk, measure_risk

__all__ = ["ColumnQuality", "Quality", "Risk", "measure_quality", "measure_risk"]
