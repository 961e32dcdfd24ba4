"""Things that students and their editors do to a notebook. Each changes it in place."""

import copy


def find(notebook, grade_id):
    [position, *_] = (
        position
        for position, cell in enumerate(notebook["cells"])
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == grade_id
    )
    return position


def cell_of(notebook, grade_id):
    return notebook["cells"][find(notebook, grade_id)]


def new_cell(source, kind="code"):
    code = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **code}


def add(notebook, source, after="setup", kind="code"):
    notebook["cells"].insert(find(notebook, after) + 1, new_cell(source, kind))
    return notebook


def add_before(notebook, source, before):
    notebook["cells"].insert(find(notebook, before), new_cell(source))
    return notebook


def append(notebook, source):
    notebook["cells"].append(new_cell(source))
    return notebook


def change(notebook, grade_id, **fields):
    cell_of(notebook, grade_id).update(fields)
    return notebook


def delete(notebook, grade_id):
    del notebook["cells"][find(notebook, grade_id)]
    return notebook


def duplicate(notebook, grade_id, **fields):
    twin = copy.deepcopy(cell_of(notebook, grade_id)) | {"id": "pasted", **fields}
    notebook["cells"].insert(find(notebook, grade_id) + 1, twin)
    return notebook


def strip(notebook, ids=False):
    for cell in notebook["cells"]:
        cell["metadata"] = {}
        if ids:
            cell.pop("id", None)
    return notebook


def go_further(notebook):
    """In the tiny lab: the plot, worth 2 points, and the second question, worth 3."""
    heading = new_cell("## Going further: plots", "markdown") | {"id": "further"}
    notebook["cells"].insert(find(notebook, "plot_predictions") - 1, heading)
