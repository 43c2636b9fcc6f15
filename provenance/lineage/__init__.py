"""Which rows came from which: streaming comparisons of one body of data with another."""
