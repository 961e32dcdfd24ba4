"""The learner's side: the work folder, progress and the handout."""
