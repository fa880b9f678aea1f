"""The whole config and its plan. This joins the studies, and holds nothing of either."""
