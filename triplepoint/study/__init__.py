"""Human evaluation, as in section 5.4 of the paper. See docs/studies.md."""
