"""Systems of the WebNLG 2017 challenge."""
