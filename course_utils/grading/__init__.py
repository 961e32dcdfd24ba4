"""Building, repairing, running, recording and explaining: the one grading pipeline."""
