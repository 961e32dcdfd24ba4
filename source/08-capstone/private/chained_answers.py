"""Right answers that call earlier ones. In a notebook, those are the student's own."""

from course_utils.reference import house_features, pool_rare, price_intervals


def appraise(train, new):
    def prepare(houses):
        place = pool_rare(houses["neighborhood"], train["neighborhood"], 10)
        return house_features(houses).assign(place=place)

    terms = "log_area + log_lot + age + place + overall_cond + total_bsmt_sf + garage_cars"
    return price_intervals(f"np.log(sale_price) ~ {terms}", prepare(train), prepare(new), 0.9)
