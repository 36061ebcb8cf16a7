"""Compiling `KQGCoT`: the selection and ordering of Liang et al. 2023."""
