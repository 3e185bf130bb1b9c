"""The benchmark, and the published techniques that it measures us against."""
