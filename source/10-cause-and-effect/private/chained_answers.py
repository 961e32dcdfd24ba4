"""Right answers that call earlier ones. In a notebook, those are the student's own."""

from course_utils.reference import adjusted_effect


def omitted_variable_bias(data, treatment, outcome, omitted):
    b2 = adjusted_effect(data, omitted, outcome, [treatment])[0]
    d = adjusted_effect(data, treatment, omitted, [])[0]
    return b2, d, b2 * d


def split_effect(data, treatment, mediator, outcome, controls):
    total = adjusted_effect(data, treatment, outcome, controls)[0]
    direct = adjusted_effect(data, treatment, outcome, [mediator, *controls])[0]
    return direct, total - direct


def drop_or_fill(data, treatment, outcome, control):
    tables = data.dropna(subset=control), data.fillna({control: data[control].mean()})
    return [adjusted_effect(table, treatment, outcome, [control])[0] for table in tables]
