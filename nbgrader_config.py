"""The course's settings, read by `course` and by nbgrader's own commands."""

from pathlib import Path

from course_utils.integrations.nbgrader import plug_into_nbgrader

c = get_config()  # noqa: F821
plug_into_nbgrader(c, Path(__file__).parent)
c.CourseDirectory.course_id = "regression"

# What one submission may use. Honest work takes under a second and a few megabytes.
# Seconds are CPU time, its workers' included. A second asleep counts as a third of one, and
# time that the machine spends paused or on other work does not count.
c.Limits.call_seconds = 10  # for one function, on all of its inputs
c.Limits.cell_seconds = 30
c.Limits.notebook_seconds = 300  # after this, only the exercises still run
c.Limits.memory_mb = 2000  # held by all of its processes together
c.Limits.output_mb = 2  # kept from one cell
c.Limits.files_mb = 100  # written to the scratch folder
c.Limits.processes = 32  # at one time, the kernel included
c.Limits.upload_mb = 100

# Students' code is confined by Linux, or in a Docker or Podman container. Where it cannot be,
# True lets it run with access to all of your files.
c.Grading.allow_unconfined = False
# Folders of data that notebooks read by an absolute path. Students' code can read all in them.
c.Grading.shared_folders = []
# True takes the points from every section headed "Going further", which leaves it as practice.
c.Grading.core_only = False
# True puts each written question's model answer and rubric in students' feedback.
c.Grading.show_model_answers = False
# False runs every cell, and not just the code that marks depend on. Scores are the same.
c.Grading.skip_display_cells = True
# False starts each kernel from nothing, as on macOS and Windows. Scores are the same.
c.Grading.fork_kernels = True

# Late work is reported but not penalised. To take 10% of the score for each day begun:
# c.AssignLatePenalties.plugin_class = "course_utils.grading.late_policy.PercentPerDay"
# c.PercentPerDay.percent = 10

# For nbgrader's exchange, a folder that you and your students can all write to:
# c.Exchange.root = "/srv/nbgrader/exchange"
