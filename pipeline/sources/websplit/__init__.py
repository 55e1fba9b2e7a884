"""WebSplit, the Split-and-Rephrase corpus that Narayan et al. (2017) derive from WebNLG."""
