"""An auto-graded course on linear regression."""
