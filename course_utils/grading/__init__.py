"""Running submissions and judging them."""
