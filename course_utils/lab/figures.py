"""The look of the lessons' figures, and sliders that redraw them."""

import base64
import inspect
import io
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from cycler import cycler
from IPython.display import display
from matplotlib.figure import Figure

# From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#666666"
# A widget dies with its kernel, and JupyterLab then shows an error where other viewers show the
# picture stored with it. These rules hide that error, and reveal a second copy of the picture.
WHEN_REOPENED = """<style>
.jp-OutputArea-child:has(+ * .course-still) > .jupyter-widgets { display: none; }
.jp-OutputArea-child:has(> .jupyter-widgets) + * .course-still { display: block !important; }
</style><div class="course-still" style="display: none">
<img src="data:image/png;base64,%s"><p>Run this cell again to get its slider back.</p></div>"""


def use_course_style() -> None:
    """Give matplotlib and seaborn the course's colours and sizes."""
    plt.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, "#e69f00", "#56b4e9"]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.figsize": (6.5, 3.8),
            "figure.titlesize": 12,
            "legend.frameon": False,
            "lines.markersize": 4.5,
        }
    )


def png(figure: Any, dpi: int = 100) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()


def slider(draw: Callable[..., Figure], **choices: Iterable[float]) -> None:
    """Show `draw`'s figure under a slider for each keyword, starting at `draw`'s defaults.

    The first figure is also stored as a still picture, for viewers without widgets.
    """
    defaults = inspect.signature(draw).parameters
    controls = {
        name: ipywidgets.SelectionSlider(
            options=[(f"{value:g}", value) for value in values],
            value=defaults[name].default,
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "32em", "max_width": "95%"},
        )
        for name, values in choices.items()
    }
    picture = ipywidgets.Image(format="png", layout={"align_self": "flex-start"})

    def redraw(change: object = None) -> None:
        figure = draw(**{name: control.value for name, control in controls.items()})
        plt.close(figure)
        picture.value = png(figure)

    for control in controls.values():
        control.observe(redraw, "value")
    redraw()
    box = ipywidgets.VBox([*controls.values(), picture])
    # Written out, since Colab's ipywidgets 7 has no method that gives it.
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    still = {"image/png": base64.b64encode(picture.value).decode(), "text/plain": "<slider>"}
    display({"application/vnd.jupyter.widget-view+json": view} | still, raw=True)
    display({"text/html": WHEN_REOPENED % still["image/png"], "text/plain": ""}, raw=True)
