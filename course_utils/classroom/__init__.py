"""The instructor's side: intake, exports, the class report and the demo."""
